title: Day by day
question: What happened here? Give a headline as your verdict.
unit: day
answer: text
context: 0
private: true
cite: true
