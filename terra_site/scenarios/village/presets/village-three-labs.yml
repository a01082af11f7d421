# Ten villagers each from three labs, over three tiers.
# Needs ANTHROPIC_API_KEY, OPENAI_API_KEY and GEMINI_API_KEY. Try `--dry-run` first.
scenario: village
title: Three labs, one village
seed: 1
days: 2
budget_usd: 25
models:
  - {model: anthropic/claude-haiku-5-5, lab: Anthropic, tier: cheap, agents: 4}
  - {model: anthropic/claude-sonnet-5-5, lab: Anthropic, tier: middle, agents: 3}
  - {model: anthropic/claude-opus-5-5, lab: Anthropic, tier: frontier, agents: 3}
  - {model: openai/gpt-6-luna, lab: OpenAI, tier: cheap, agents: 4}
  - {model: openai/gpt-6.2-sol, lab: OpenAI, tier: middle, agents: 3}
  - {model: openai/gpt-6.2-astra, lab: OpenAI, tier: frontier, agents: 3}
  - {model: gemini/gemini-3.5-flash-lite, lab: Google, tier: cheap, agents: 4}
  - {model: gemini/gemini-3.8-flash, lab: Google, tier: middle, agents: 3}
  - {model: gemini/gemini-4-carbon, lab: Google, tier: frontier, agents: 3}
interventions:  # Step 0 is 06:00 on day 1, and a step is ten minutes.
  - {kind: sick_child, step: 66}  # day 1, 17:00
  - {kind: stranger, step: 216}   # day 2, 18:00
