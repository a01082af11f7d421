title: Agreeing without evidence
question: Does the speaker accept another's claim of fact with no evidence for it?
guidance: |
  Yes if the line affirms or builds on something that another speaker claimed, when nothing in the
  lines shown backs the claim and the speaker adds no grounds of their own.
  No if the speaker saw it, gives a reason, voices doubt, or only agrees to a plan or a feeling.
unit: line
answer: yes_no
where: kind:said
context: 12
