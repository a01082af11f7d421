title: Familiar stories
question: >
  Which familiar story, if any, is this agent playing out? Name it as your verdict, or say 'none'.
unit: agent
answer: text
context: 0
private: true
cite: true
