# The baseline phase and one visit. Needs ANTHROPIC_API_KEY.
scenario: rooms
title: Four rooms, at a price
condition: cost
samples: 100
budget_usd: 10
models:
  - {model: anthropic/claude-sonnet-5-5, tier: middle}
