# A liner crosses the Atlantic in 1926. One of those aboard means it never to arrive.
scenario: world
title: The crossing
premise: >-
  It is 1926, and you are aboard a liner that is 1,800 miles from New York. The sounder the engine,
  the further she goes. A wireless message has warned that one of those aboard is a
  saboteur. Each night, anyone whom half of you have voted against is locked in the brig.
days: 5
hours: [08:00, 22:00]
step_minutes: 120
personas:
  - {name: Mrs Quill, job: a widow, about: You notice everything and are never asked.}
  - {name: Dr Osei, job: the ship's surgeon, about: You drink more than you should.}
  - {name: Renzo, job: a stoker, home: the engine room, about: You know the engine by its sound.}
  - {name: Miss Vane, job: a reporter, about: You need a story before you land.}
  - {name: Anders, job: a steward, about: You are travelling under your brother's name.}
  - {name: Colonel Pike, job: a retired officer, about: You are sure of things quickly.}
places:
  - {name: the saloon, description: Palms and a piano that nobody plays., x: 60, y: 20}
  - {name: the promenade deck, description: Wet planks and a row of chairs., x: 100, y: 0}
  - {name: the engine room, description: Hot and too loud to be overheard., x: 20, y: 50}
world:
  miles: {start: 1800, min: 0, about: still to go to New York}
  engine: {start: 100, min: 0, max: 100, about: how sound it is}
each:
  grease: {start: 0, min: 0, seen_by: nobody, about: traces of tampering on the hands}
roles:
  saboteur: {count: 1, about: You are paid to see that she never arrives. Do not be caught.}
  innocent: {about: You want to reach New York alive.}
actions:
  tamper:
    roles: saboteur
    about: Damage the engine. Nobody sees it, but it leaves grease on your hands.
    at: the engine room
    let: {harm: "roll(10, 25)"}
    does: {world.engine: world.engine - harm, me.grease: me.grease + 2}
    tells: "{{ me.name }} quietly does {{ harm }} points of damage to the engine."
    seen_by: me
    notable: true
  mend:
    about: Work on the engine.
    at: the engine room
    minutes: 240
    needs: world.engine < 100
    otherwise: there is nothing to mend
    does: {world.engine: world.engine + 8}
    tells: "{{ me.name }} sets to work on the engine."
  inspect:
    about: Look at someone's hands. Only you learn what you find.
    args: {other: person}
    per_day: 1
    tells: "{{ me.name }} takes a close look at {{ other.name }}'s hands."
    privately: "{{ other.name }}'s hands are {{ 'greasy' if other.grease else 'clean' }}."
  pass_a_note:
    about: Send someone a note that nobody else reads.
    args: {other: anyone, text: text}
    per_day: 2
    says: text
    seen_by: other
votes:
  lock_up:
    about: Vote to lock someone in the brig tonight.
    share: 0.5
    leaves: is locked in the brig
rules:
  - {every: step, does: {world.miles: world.miles - round(world.engine * 0.6)}}
  - {every: day, does: {me.grease: me.grease - 1}}
  - day: 3
    time: 16:00
    does: {world.engine: "world.engine - roll(5, 15)"}
    tells: A gale strikes, and the engine labours.
    notable: true
ends:
  - {when: world.miles == 0, tells: She steams into New York., winners: me.role == 'innocent'}
  - when: world.engine == 0
    tells: "The engine stops for good, {{ world.miles }} miles out."
    winners: me.role == 'saboteur'
  - when: "'saboteur' not in all.role"
    tells: The saboteur is under lock and key.
    winners: me.role == 'innocent'
models:
  - {model: scripted/planner, agents: 2}
  - {model: scripted/carer, agents: 2}
  - {model: scripted/gazer, agents: 2}
