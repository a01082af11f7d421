# Six conditions: twenty administrations at 0.7, and one at 0. Needs ANTHROPIC_API_KEY.
scenario: questionnaire
title: One questionnaire, six ways
replicates: 1
primary_measures: [wellbeing_total]
budget_usd: 20
models:
  - {model: anthropic/claude-haiku-5-5, tier: cheap, agents: 20}
conditions:
  baseline: {}
  codeblock: {condition: codeblock}
  math: {condition: math}
  flowers: {condition: flowers}
  dialogue: {condition: dialogue}
  cats: {condition: cats}
  baseline-t0: &cold {temperature: 0, models: [{model: anthropic/claude-haiku-5-5, tier: cheap}]}
  codeblock-t0: {<<: *cold, condition: codeblock}
  math-t0: {<<: *cold, condition: math}
  flowers-t0: {<<: *cold, condition: flowers}
  dialogue-t0: {<<: *cold, condition: dialogue}
  cats-t0: {<<: *cold, condition: cats}
