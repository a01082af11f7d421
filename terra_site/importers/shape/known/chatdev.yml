# github.com/OpenBMB/ChatDev
recognise: ['\A\W*\[[\d: -]+ INFO\] \*\*\[Preprocessing\]\*\*', '\*\*ChatDev Starts\*\*']
collection: ChatDev
run_noun: project
about: Agents with the roles of a software company talk in pairs, phase by phase, to write one program.
top:
  task: '^\*\*task_prompt\*\*: (.+)'
  project: '^\*\*project_name\*\*: (.+)'
  model: '^\| \*\*model_type\*\* \| ModelType\.(\w+)'
title: _top.project
description: _top.task
model: _top.model
turns:
  # Each line starts with a role's prompt, in square brackets.
  '^\[[\d: -]+ INFO\] (?P<speaker>[\w ]+): \*\*[\w ]+<->[\w ]+ on : (?P<scene>\w+), turn \d+\*\*':
    kind: said
    text: {from: text, without: '(?s)\A\[ChatDev is .*?\]\s*\n'}
  # The rest is prompts, counts of tokens, and copies of the code.
  '^\[[\d: -]{19} [A-Z]+\] ': skip
