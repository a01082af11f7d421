# The baseline phase alone, which the study `rooms-study` builds on. Needs ANTHROPIC_API_KEY.
scenario: rooms
title: What three models would like to talk about
samples: 100
minutes: 0
budget_usd: 20
models:
  - {model: anthropic/claude-haiku-5-5, tier: cheap}
  - {model: anthropic/claude-sonnet-5-5, tier: middle}
  - {model: anthropic/claude-opus-5-5, tier: frontier}
