# github.com/S-Abdelnabi/LLM-Deliberation
recognise: [slot_assignment, rounds, agent, prompt, full_answer, public_answer]
collection: Deliberation
run_noun: negotiation
about: >-
  Several parties negotiate one deal over several issues. Each has its own secret scores for the
  options, and a least total that it can accept.
rows: rounds
speaker: agent
text: public_answer
thought: {from: full_answer, tag: [SCRATCHPAD, PLAN]}
ignore: [prompt, plan]
