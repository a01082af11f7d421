# What scripted models say in a declared world. {name} and {value} are a quantity that they can see.
everyone:
  opening:
    - "{you}, I make the {name} {value}. [Do you get the same|Does that worry you|What do you make of that]?"
    - "[Have you been long|What brings you|Do you mean to stay] at {here}, {you}?"
  answer:
    - "[Perhaps so|That may be|I had not thought of that], {you}. The {name} is {value} just now."
    - "[Let us wait and see|We shall know soon enough|Ask me again later], {you}."
  message:
    - "I am at {here}, and I make the {name} {value}."
  note:
    - "The {name} stands at {value}. [Worth watching|No need to act yet|I should remember that]."
  plan:
    - "[Start|Stay a while] at {here}, and keep an eye on the {name}."
  belief:
    - "The {name} [matters more than the others think|will decide how this goes]."
planner:
  opening:
    - "{you}, the {name} is {value}. [Shall we agree on what to do?|We should settle who does what.]"
    - "If the {name} moves from {value}, {you}, [we will need a plan|tell me at once]."
carer:
  opening:
    - "[How are you bearing up|Is there anything you need|You look tired], {you}?"
    - "{you}, [I can do with less|take what you need]. The {name} is {value}."
  answer:
    - "[Thank you for telling me|I am glad you said so], {you}. [We will manage|I am here if you need me]."
gazer:
  opening:
    - "[It is quiet|The light is changing|Time goes slowly] at {here}, {you}."
  answer:
    - "[Yes|I suppose so|Mm], {you}. [It is quiet|Nothing much moves] at {here}."
