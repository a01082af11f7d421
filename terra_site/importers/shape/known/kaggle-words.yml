# Word Association, of github.com/Kaggle/kaggle-environments
recognise: ['"name":\s*"word_association"', configuration, starting_team_words, episodeSteps]
collection: Word association
run_noun: game
about: >-
  Two teams of two face a board of words. One player gives a one-word clue, and the other guesses
  which words it points to. Seats 0 and 1 are one team, and seats 2 and 3 the other.
speaker: {text: "Seat {_key}"}
rows:
  steps[][]:
    lines:
      - {when: action.clue, thought: action.thinking, text: {text: "{action.clue} {action.number}"}, form: clue}
      - when: action.guess
        thought: action.thinking
        tells: "{speaker} {action.guess == `-1` && 'ends the turn' || 'guesses '}{at(observation.words, action.guess)}."
  rewards: {kind: narrated, speaker: null, tells: "Seat {_key} ends with a reward of {_value}.", notable: true}
results:
  when: _list == 'rewards'
  of: {text: "Seat {_key}"}
  team: "_key < `2` && 'Seats 0 and 1' || 'Seats 2 and 3'"
  score: _value
best: highest
ignore: [description, specification, observation, action.prompt]
