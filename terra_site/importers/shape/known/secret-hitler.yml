# github.com/ItsNiklas/secret-hitler-player
recognise: [gameSetting, libElo, username, logs, presidentId, chancellorId, reflections, rapidAssessments]
collection: Secret Hitler
run_noun: game
about: >-
  Liberals and hidden fascists elect governments, which enact policies. The log does not say in
  which round a line was spoken, so here all the talk follows all the votes.
rows:
  logs:
    scene: {text: "Government {sum([_key, `1`])}"}
    lines:
      - {when: presidentId, speaker: presidentId, to: chancellorId, tells: "{speaker} stands for president, with {to} as chancellor."}
      - {each: votes, speaker: _key, scene: {text: "Government {sum([_parent._key, `1`])}"}, kind: voted, tells: "{speaker} votes {_value && 'yes' || 'no'}.", when: "_value != null"}
      - {when: enactedPolicy, tells: "A {enactedPolicy} policy is enacted.", notable: true}
      - {when: execution, speaker: execution, kind: died, tells: "{speaker} is executed.", cause: executed}
      - {each: reflections, speaker: _key, scene: {text: "Government {sum([_parent._key, `1`])}"}, thought: _value}
  chats: {kind: said, speaker: userName, text: {from: chat, pattern: '(?s)\A\s*(?|"([^"]*)"\s*\Z|(.+))'}}
cast: {from: _root.players, id: _key, name: username, traits: {role: role}, team: "role && (role == 'liberal' && 'liberals' || 'fascists')"}
ignore: [rapidAssessments]
