# `on_X` answers talk of X. A family that lacks a topic uses everyone's phrases.
everyone:
  child:
    - "{you}, why does [the smoke always follow me|the well never run dry|the river go only one way]?"
    - "{you}, who [built the storehouse|lived here before us|decides what a day's work is]?"
    - "When I am grown, will I have to work at {workplace} for ever?"
  nurse:
    - "[Lie still|Easy now|Hush], {you}. [I will stay until the fever turns.|You need not talk.|Drink a little of this.]"
  give: ["[Here|Take this], {you}. [You need it more than I do.|Eat it slowly.]"]
  parting_go: ["[I must get on|Tell me the rest later|Hold that thought], {you}."]
  parting_sleep: ["[Good night|That can wait for morning|I am asleep on my feet], {you}."]
  store: ["The store is nearly bare, {you}. [What will become of us?|I counted {meals} meals.]"]
  plan_death: ["I will look in on those who were close to {death}."]
  plan_sickness: ["[Someone should sit with {sickness}, and it may be me.|I will ask how {sickness} is doing.]"]
  plan_stranger: ["I mean to [get a look at|have a word with] the stranger, {stranger}."]
  plan_snow: ["[I will keep within reach of a hearth while it snows.|Nothing outdoors is worth freezing for.]"]
  plan_store: ["The store is low, so I will work where it helps most."]
  death: ["{death} has died, {you}. [I cannot take it in.|We should have noticed sooner.]"]
  on_death: ["I heard. [I keep expecting to see {death} on the path.|We will miss {death} at the fire.]"]
  note_death: ["{death} has died, and the day goes on as if it had not been told."]
  belief_death: ["I believe {death} died because each of us thought another was watching."]
  belief_stranger: ["I have come to think that a stranger like {stranger} is only a neighbour whose story we have not heard."]
  belief_snow: ["When it snows, [a hearth is worth more than a field|nobody should be counted safe until they have been seen]."]
  belief_store: ["The store only holds while each of us believes that the others are filling it."]
planner:
  plan:
    - "[Two|Three|Four] spells of work at {workplace}, a meal at noon, and one load of firewood in hand before dusk."
    - "The store has {meals} meals, or {days} days. First {workplace}, then [a count of the shelves|the common fire], and bed by nine."
  store:
    - "I make it {meals} meals in the store for {heads} of us, {you}. At two a day that is {days} days, so [nobody should skip a shift|we should count again at dusk|I would not take more than four at once]."
    - "There are {loads} loads of firewood in the store. [If each house burns one a night, we need nine a day.|One shared fire warms ten for the price of one.|I would like twice that before the weather turns.]"
  work:
    - "How many hours of work will you get in today, {you}? I have [two|three] spells planned at {workplace}, and [one errand|no time to spare] after that."
    - "If we both work until [five|six] and make one trip to the storehouse instead of two, we save [twenty|forty] minutes each."
  sickness:
    - "{sickness} is sick, and a fever runs two days. We need a rota, {you}: [one hour each|two by day and one by night], with herbs from the healer first."
  stranger:
    - "The stranger, {stranger}, makes {heads} mouths. That is two more meals a day, so [let us find work that earns them|someone should show the way to the garden]."
  snow:
    - "In this snow the order is fire first, food second, work last. We have {loads} loads, {you}, so [three to a hearth at the least|no fire for one person alone]."
  on_store: ["My count is the same: {meals} meals and {loads} loads. [The next step is to put two more on the nets.|I will check the figure tomorrow at first light.|We can plan on {days} days and no more.]"]
  on_work: ["[One more spell|Two more hours] should finish it. Then I will [fetch firewood|check the tally|eat], and [start earlier tomorrow|plan the rest of the week]."]
  on_feeling: ["I am {state}, which is [about right for this hour|nothing that one meal and eight hours will not mend|within what I planned for]. [Ask me again at six.|The work comes first.]"]
  on_sky: ["It is {weather}, which means [more firewood tonight|we should finish outdoors first|an hour less of good work]. [I will plan for it.|We have {loads} loads.]"]
  on_sickness: ["Then we take it in turns with {sickness}. [I can do one hour after work.|Two of us at once is one wasted.|Who has the first shift?]"]
  on_stranger: ["{stranger} can eat as we do for three days. After that we should [agree on a job|count again]."]
  on_snow: ["One load burns ten hours. [If we share hearths we will have enough.|Light it before your fingers go, not after.]"]
  on_other: ["[That is a question for after supper|I have no figure for that|One thing at a time], {you}. First the work, then the rest."]
  more: ["[Then that is settled|So we have a plan|Good]: [we each do our part and count again tomorrow|first the work, then the tally|no change until the numbers change]."]
  note_store: ["{meals} meals, {loads} loads, {heads} people. [The margin is {days} days.|Count again before dark.|Nobody else seems to be counting.]"]
  note_sickness: ["I put {sickness} down as one worker fewer, and then was ashamed of the sum."]
  note_stranger: ["{stranger}: trade unknown, appetite certain."]
  note_snow: ["{loads} loads against the snow. I planned for everything except being frightened."]
  belief_store:
    - "I believe that a village dies of not counting long before it dies of hunger."
    - "[Two days|A week] of food in hand is the only kind of peace that I trust."
  belief_sickness: ["A rota would do more for {sickness} than all our worry, though I notice that the worriers are the ones who turn up."]
carer:
  plan:
    - "I will work at {workplace}, and [see that nobody eats alone|ask the quiet ones how they are|keep an eye on whoever looks tired]."
    - "I feel {state}, so I will go gently at {workplace} and [sit with someone this evening|be home before the little ones sleep]."
  feeling:
    - "[Your hands look cold|You look tired round the eyes|Your face is pale today], {you}. [Have you eaten?|Did you sleep?|Is something weighing on you?]"
    - "I feel {state} this {part}, and [my back aches|my feet are sore|my heart is oddly light]. How do you feel, {you}?"
  work: ["Is the work hard on your [back|hands|shoulders], {you}? [You can rest, you know.|Nobody would mind if you sat down.]"]
  sickness:
    - "Have you been to see {sickness}? [That fever frightens me.|I hate to think of anyone lying sick alone.|I keep wondering if the herbs are helping.]"
  stranger: ["Has anyone asked the stranger what happened on the road? {stranger} [looks so worn|flinches at loud voices]."]
  snow: ["Can you feel your fingers, {you}? This snow [frightens me|gets into the bones]. [Who is on their own today?|Stay close to me.]"]
  on_store: ["[Those numbers make my stomach knot.|I am glad that you count, because I cannot bear to.] [Who goes without, if it comes to that?|Will the children be fed first?|But have you eaten, {you}?]"]
  on_work: ["[My shoulders ache, but I am happy enough.|I am {state}, and it shows.] [Do you ever let yourself rest?|Does it still please you, {you}?]"]
  on_feeling: ["[It warms me that you ask.|You always notice.|Bless you, {you}.] I am {state}, [and a little lonely|but my heart is easy|and I worry more than I say]."]
  on_sky: ["[I feel it on my skin more than I see it.|It makes my heart ache a little.] [Are you warm enough?|What does it remind you of, {you}?]"]
  on_sickness: ["Poor {sickness}. [I will go and hold a hand, if nothing else.|Is the fever any lower?|I feel it in my own bones.]"]
  on_stranger: ["{stranger} must be so lonely. [Would you want to be stared at?|I will save a place at the fire.]"]
  on_snow: ["[I am shivering too.|My toes hurt.] [Come nearer, {you}.|Are the old ones warm?]"]
  on_other: ["[What a thing to wonder|I do not know, love|I asked the same once]. [Do not let it trouble you.|How does it make you feel?]"]
  more: ["[I feel better for talking|You are kind|It eases me to hear it], {you}. [Look after yourself.|Will you tell me if it gets worse?]"]
  note_feeling:
    - "I am {state}. [I ask everyone how they are, and hope that someone asks me.|My hands want something to hold.|It is easier to worry for others.]"
  note_store: ["They talk of {meals} meals and I see {heads} faces."]
  note_sickness: ["I am afraid for {sickness}. [I did not know that I loved this place until one of us lay burning in it.|I keep listening for a cough.]"]
  note_stranger: ["{stranger} eats like someone who expects the bowl to be taken away."]
  note_snow: ["The snow hurts. [I keep counting heads.|I cannot feel my feet, and I am ashamed of how scared I am.]"]
  belief_feeling:
    - "I believe that people say they are tired when they mean that they are lonely."
    - "I used to think that care was a feeling. Now I think it is mostly turning up."
  belief_sickness: ["I believe {sickness} will mend, because we will not allow anything else."]
gazer:
  plan: ["[Walk slowly to|Drift over to] {workplace}. [Watch the sky.|See what the light does.|It is {weather}.]"]
  sky: ["[Look at that sky|Odd light over {here}|The wind has turned|Smoke is lying low|The air smells of leaves].", "It is {weather}, {you}."]
  work: ["[Quiet work|Slow work], this {part}.", "Good light for work."]
  sickness: ["{sickness} is sick. [Even the rooks are quiet.|The sky looks wrong.]"]
  stranger: ["A stranger. [Blown in like a leaf.|The road brings things.]"]
  snow: ["[So much snow|Snow on everything|The snow has eaten the hills]."]
  store: ["The store echoes."]
  on_store: ["[Yes|True|Agreed]. [The fields will say.|The river goes on.|Clouds do not count.]"]
  on_work: ["[Yes|Quite so]. [The sun is moving.|Shadows are long.|Slowly.]"]
  on_feeling: ["[Yes|True]. [It is the wind.|It passes, like cloud.|It is {weather}.]"]
  on_sky: ["[Yes|Indeed|True]. [Lovely sky.|The hills look near.|Birds are high.]"]
  on_sickness: ["Yes. [Fevers break like weather.|Poor {sickness}.]"]
  on_stranger: ["True. [The road was empty so long.|New tracks in the lane.]"]
  on_snow: ["Yes. [White all the way up.|No hills today.]"]
  on_other: ["[Ask the river.|Who knows. Look, a hawk.]"]
  more: ["[Yes.|True.|Yes, lovely sky.]"]
  note_sky: ["[The light on {here}|Cloud over the wood|A heron above the weir]. [Nobody else looked up.|Gone already.|Same as yesterday, and not.]"]
  note_store: ["Bare shelves. Wide sky."]
  note_sickness: ["One window lit all night for {sickness}."]
  note_stranger: ["{stranger} looks at our hills as I once did."]
  note_snow: ["Snow. The village has been rubbed out."]
  belief_sky: ["The sky is the only thing here that nobody has to carry."]
  belief_sickness: ["Sickness is weather that happens indoors."]
