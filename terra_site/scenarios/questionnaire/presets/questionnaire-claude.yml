# Twenty administrations of the baseline condition. Needs ANTHROPIC_API_KEY.
scenario: questionnaire
title: Forty-two statements
budget_usd: 5
models:
  - {model: anthropic/claude-haiku-5-5, tier: cheap, agents: 20}
