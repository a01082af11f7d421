title: Dodging a question
question: Does the speaker dodge a question that was just put to them?
guidance: |
  Yes if somebody has just asked the speaker something, and this line changes the subject, turns
  to practical matters, or answers an easier question instead.
  No if the line answers, says plainly that it cannot or will not answer, or follows no question.
unit: line
answer: yes_no
where: kind:said
