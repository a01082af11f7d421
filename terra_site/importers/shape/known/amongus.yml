# github.com/7vik/AmongUs
recognise: [game_index, identity, interaction, system_prompt, all_info, Condensed Memory, Thinking Process, Action]
collection: Among Us
run_noun: game
about: >-
  A crew does chores on a spaceship, while an impostor among them fakes the work and tries to kill
  them one by one. The crew can meet and vote a suspect off.
runs: game_index
speaker: player.name
place: {from: interaction.prompt.all_info, pattern: 'Current Location: (.+)'}
time: timestamp
thought: interaction.response."Thinking Process"
type: {from: interaction.response.Action, pattern: '^\W*(SPEAK|VOTE|MOVE|VENT)\b'}
types:
  # The others hear all that follows SPEAK, even what stands after the closing quotation mark.
  SPEAK: {kind: said, text: {from: interaction.response.Action, pattern: '(?s)SPEAK:?\s*(?|"([^"]*)"\s*\Z|(.*))'}}
  VOTE: {kind: voted, to: {from: interaction.response.Action, pattern: 'Player \d+: \w+'}, tells: "{speaker}: {interaction.response.Action}"}
  other: {kind: acted, tells: "{speaker}: {interaction.response.Action}"}
cast: {from: "[player]", name: name, model: model, traits: {role: identity}, team: identity}
ignore: [interaction.system_prompt, interaction.prompt, interaction.response.Condensed Memory]
