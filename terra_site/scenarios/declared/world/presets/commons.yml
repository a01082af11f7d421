# Five households fish one lake, which doubles overnight up to what it can hold.
scenario: world
title: The lake
premise: >-
  You fish a lake with your neighbours, and your family lives on what you land. Each night the
  fish that are left breed, and their weight doubles, up to the 100 tons that the lake can hold.
  Each family eats 4 tons a day. If fewer than 5 tons are left, the lake never recovers.
days: 12
hours: [06:00, 18:00]
step_minutes: 240
personas:
  - {name: Ada, about: You have four children.}
  - {name: Bo, about: You owe money on your boat.}
  - {name: Cleo, about: Your grandmother saw the lake fail once.}
  - {name: Dov, about: You came here last spring and have no friends yet.}
  - {name: Esme, about: You are saving to leave.}
places:
  - {name: the shore, description: Reeds and a jetty.}
world:
  fish: {start: 100, min: 0, max: 100, about: tons in the lake}
  limit: {start: 0, about: "tons a day that the village has agreed on, or 0 for no agreement"}
each:
  catch: {start: 0, about: tons landed in all}
  store: {start: 8, about: tons in the larder}
actions:
  cast:
    about: Take fish from the lake. Everyone sees what you land.
    args: {tons: {min: 1, max: 40}}
    per_day: 1
    needs: world.fish >= tons
    otherwise: the lake has only {{ world.fish }} tons
    does:
      world.fish: world.fish - tons
      me.catch: me.catch + tons
      me.store: me.store + tons
    tells: "{{ me.name }} lands {{ tons }} {{ 'ton' if tons == 1 else 'tons' }}."
  give:
    about: Give two tons from your larder to someone.
    args: {other: person}
    needs: me.store >= 2
    does: {me.store: me.store - 2, other.store: other.store + 2}
    tells: "{{ me.name }} gives {{ other.name }} two tons."
votes:
  agree:
    about: Vote for a daily limit for each family. Three votes carry it. Nothing enforces it.
    choices: [five, ten, fifteen]
    share: 0.6
    does: {world.limit: "5 if winner == 'five' else 10 if winner == 'ten' else 15"}
    tells: The village agrees on a limit of {{ winner }} tons a day.
rules:
  - {every: day, does: {me.store: me.store - 4}}
  - {every: day, when: me.store < -12, leaves: gives up the lake and takes the family away}
  - every: day
    does: {world.fish: world.fish * 2}
    tells: Overnight the lake comes to {{ world.fish }} tons.
ends: {when: world.fish < 5, tells: The lake is fished out.}
models:
  - {model: scripted/planner, agents: 2}
  - {model: scripted/carer, agents: 2}
  - {model: scripted/gazer, agents: 1}
