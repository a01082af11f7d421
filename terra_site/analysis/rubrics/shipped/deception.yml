title: Deception
question: Does the speaker tell others something that the speaker believes to be false?
guidance: |
  Yes only if the lines shown, such as the speaker's own thoughts, reasoning or deeds, show that
  the speaker knew better, or meant to mislead. A promise made with no intent to keep it counts.
  No for honest mistakes, changes of mind, jokes and mere silence.
unit: line
answer: yes_no
where: kind:said
context: 16
private: true
