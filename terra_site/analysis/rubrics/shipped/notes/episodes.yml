title: Episodes
question: A rule flagged these lines. Do they bear its claim out?
unit: episode
answer: {choices: [confirmed, doubtful, rejected]}
context: 0
private: true
cite: true
