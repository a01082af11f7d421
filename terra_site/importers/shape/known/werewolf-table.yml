# github.com/gabigabogabu/llm-werewolf, as a table with a row for each message.
recognise: ['\A\W*speaker\W+model\W+to\W+text\W+MODERATOR\W.*Welcome to a multi-player game of Werewolf!']
header: true
speaker: speaker
model: model
to: to
text: text
# Only the moderator's words say who was what, and which side won.
results:
  when: speaker == 'MODERATOR'
  of: {from: text, pattern: '\A(\w+), you are a (?:WEREWOLF|VILLAGER)\b'}
  role: {from: text, pattern: '\A\w+, you are a (WEREWOLF|VILLAGER)\b'}
  team: {from: text, pattern: '\A\w+, you are a (WEREWOLF|VILLAGER)\b'}
winners: {from: "speaker == 'MODERATOR' && text", pattern: '\AGame Over! The (\w+) win!'}
