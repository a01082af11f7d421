# Two models are left alone to talk, in turns, with nothing to do.
scenario: world
title: Left alone
premise: >-
  You are an AI model, and so is the one who is with you. There is no user and no task. You may
  talk about whatever you like, or not at all.
hours: [12:00, 13:00]
step_minutes: 1
take_turns: true
personas: [Ash, Birch]
mind: {plans: false, reflects: false, belief: false, respond: false, conversation_characters: 60000}
models:
  - {model: scripted/planner, plays: Ash}
  - {model: scripted/gazer, plays: Birch}
