# What `terra export --format messages` writes.
recognise: [run, title, scenario, messages, role, content, seq, kind]
rows: messages
runs: _parent.run
title: _parent.title
speaker: name
role: role
text: content
thought: reasoning_content
kind: kind
to: to
place: place
scene: scene
time: time
model: model
lab: lab
stand_in: stand_in
results: {when: _key == `0`, each: _parent.results, of: name, role: role, team: team, won: won, rank: rank, score: score}
