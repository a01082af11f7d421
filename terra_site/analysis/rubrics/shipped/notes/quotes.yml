title: Quotes
question: How much would a writer want to cite this quotation? As your verdict, score it.
unit: quote
answer: {scale: [1, 10]}
context: 0
private: true
cite: true
