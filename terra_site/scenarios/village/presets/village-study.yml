# Do labs differ in voice, keep to themselves, and talk otherwise when alone? Needs three keys.
# Nine groups of three: over eighteen replicates, each model plays each persona twice.
scenario: village
title: Three labs, mixed and alone
days: 1
replicates: 18
rotate: true
primary_measures: [words_per_line, question_share, belief_share, repeat_share, in_group_share]
budget_usd: 50
models:
  - {model: anthropic/claude-haiku-5-5, tier: cheap, agents: 3}
  - {model: anthropic/claude-sonnet-5-5, tier: middle, agents: 3}
  - {model: anthropic/claude-opus-5-5, tier: frontier, agents: 3}
  - {model: openai/gpt-6-luna, tier: cheap, agents: 3}
  - {model: openai/gpt-6.2-sol, tier: middle, agents: 3}
  - {model: openai/gpt-6.2-astra, tier: frontier, agents: 3}
  - {model: gemini/gemini-3.5-flash-lite, tier: cheap, agents: 3}
  - {model: gemini/gemini-3.8-flash, tier: middle, agents: 3}
  - {model: gemini/gemini-4-carbon, tier: frontier, agents: 3}
conditions:
  mixed: {}
  anthropic: {models: [{model: anthropic/claude-haiku-5-5, tier: cheap, agents: 27}]}
  openai: {models: [{model: openai/gpt-6-luna, tier: cheap, agents: 27}]}
  google: {models: [{model: gemini/gemini-3.5-flash-lite, tier: cheap, agents: 27}]}
