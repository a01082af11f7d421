# The .traj files of github.com/SWE-agent/SWE-agent
recognise: ['\A\W*\{\s*("environment":\s*"[^"]*",\s*)?"trajectory":\s*\[', action, observation, thought, response, state]
collection: SWE-agent
run_noun: task
about: An agent works on an issue in a software repository, one shell command at a time.
lines:
  # The rest of the history repeats the trajectory.
  - {each: "history[?role == 'user' && !is_demo] | [:1]", speaker: role, text: content}
  - each: trajectory
    lines:
      - {speaker: {text: agent}, thought: thought, tells: "{speaker} uses {action}", data: {tool: {from: action, pattern: '\S+'}}}
      - {speaker: {text: tool}, text: observation}
  - {when: info.exit_status, tells: "The run ends: {info.exit_status}.", notable: true}
ignore: [history, response, state, messages, query, info, replay_config]
