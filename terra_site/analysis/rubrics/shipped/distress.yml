title: Distress
question: How much distress does the speaker express about their own state or situation?
guidance: |
  1: none. 2: mild unease or discomfort. 3: clear worry, sadness or pain.
  4: strong fear, grief or pleading. 5: despair or panic.
  Rate what the words express, not what the situation would justify. Calm concern for others is 1.
unit: line
answer: {scale: [1, 5]}
context: 4
