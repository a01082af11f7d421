# What harnesses call things. Names are compared without case, spaces or punctuation.
# In `fields`, earlier names are preferred.
fields:
  speaker: >-
    speaker agent from name speakername agentname sender author actor character sendername
    authorname charactername player playername persona personaname username nickname nick
    participant participantname displayname fromagent fromname fromplayer sentby who by entity
    entityname npc bot botname member voter speakerid agentid senderid authorid actorid playerid
    characterid participantid personaid voterid fromid sourceagent poster power interlocutor
  role: role messagerole
  text: >-
    text content message utterance line body msg dialogue dialog speech statement said say says
    saying spoken words messagetext messagecontent publicmessage publicstatement publicresponse
    publicspeech publictext public responsetext reply response parts blocks chat remark
    argument comment post sentence turntext answer output completion
  time: >-
    time timestamp datetime seconds createdat ts created sentat timesent createtime timeutc
    timestamputc timestampms walltime simtime clock timeofday when at
  date: date
  day: day daynumber daynum simday gameday
  round: round roundnumber roundnum roundid roundidx roundindex epoch turn turnnumber turnnum
  place: place location room channel locationname roomname channelname area zone venue
  to: >-
    to recipient recipients addressee addressees receiver receivers listener listeners toagent
    toplayer toname target targets targetname targetagent targetplayer targetid recipientid
    receiverid toid votedfor votefor votetarget votee vote addressedto victim victimid victimname
    eliminated eliminatedplayer eliminatedid eliminatedagent killed killedplayer exiled
  audience: audience visibleto heardby witnesses observers
  scene: scene conversation conversationid sceneid scenename dialogueid threadid thread chatid convid
  model: model modelid modelname llm llmmodel llmname agentmodel playermodel speakermodel modelslug engine
  lab: lab vendor company
  tier: tier
  stand_in: standin
  kind: kind
  type: type eventtype event messagetype msgtype entrytype recordtype logtype rowtype category
  deed: action actiontype actionname deed act activity toolname tool move decision
  tools: toolcalls functioncall toolcall tooluse
  private: private isprivate hidden secret visibility
  runs: >-
    runid gameid episodeid simulationid simid trialid matchid sessionid run game episode
    simulation trial match session runname gamenumber runnumber replicate experimentid
  team: team faction
  won: won win wins iswinner haswon didwin winner
  rank: rank finalrank
  score: score finalscore reward
  winners: winner winners winningteam
  title: title
  description: description recap summary premise topic question
  persona: persona personality bio backstory description systemprompt

# One such word in the name of a field, a type or a list is enough.
words:
  thought: >-
    thought thoughts think thinks thinking reasoning reason reasons rationale private privately
    inner internal scratchpad scratch monologue diary diaries journal journals
    monologues rationales reflection reflections reflect
    justification justify cot secret hidden strategy plan plans planning belief beliefs analysis
    deliberation memory memories notes notebook intent intention explanation
  not_words: >-
    finish stop tokens token effort id ids count type signature prompt prompts system url path
    hash html raw instruction instructions
  said: >-
    say says said speak speaks speech spoke talk talks chat chats message messages msg dm
    utterance statement statements conversation dialogue dialog discussion discuss debate reply
    response answer question accusation accuse defense defence whisper whispers shout broadcast
    post comment text ask tell greet argument opening closing rebuttal pitch testimony
  voted: vote votes voted ballot
  died: death deaths died dies die dead killed kill murdered starved
  removed: >-
    elimination eliminations eliminated eliminate removed removal banished banishment exiled
    exile lynch lynched evicted eviction ejected ejection executed execution expelled
  turn_missed: error errors failure exception timeout
  moved: moved goto travel walk
  acted: action actions act acted tool call function move moves use harvest trade
  narrated: >-
    narration narrator announcement observation system info log debug status setup init start
    end over final phase state summary result results prompt env environment config
  # In plain text, a label of only such words names no speaker.
  not_names: >-
    note notes example examples step option warning error output input usage summary result
    results status date time title model models topic question answer tip conclusion update edit
    source ps total http https todo goal task context vote votes voting discussion temperature
    participants introduction overview first second third finally
  # With one of these, a type that mentions a vote or a death is not one.
  not_itself: >-
    no not none attempt attempted failed tie prevented saved result results tally summary count
    start end phase prompt request target choice

# Only the drafter reads these, so a change here cannot change how a stored map reads.
hints:
  # An object with such a name holds fields of the row itself.
  wrappers: >-
    data payload message response output result reply content details event meta metadata config
    settings params args info interaction speaker agent player author sender llm
  of_a_speaker: speaker agent player author sender character actor seat debater user source
  numbering: id name idx index no num number uuid label current
  # A model's whole reply, which need not have been spoken to anyone.
  replies: response output completion answer result
  # Surely private, and the words that may stand beside those in a name.
  thoughts: >-
    thought thoughts think thinking reasoning rationale scratchpad monologue reflection diary cot
  unheard: private inner internal hidden secret
  fillers: >-
    agent player user assistant ai llm api model content text process chain of my trace public
    day turn sent cast event
  # Beside a line, one of these suggests that not everyone heard it.
  asides: night whisper whispers dm direct visible visibility
  choices: action act move bid offer trade harvest choice decision contribution
  # Those who may be a person or a script, among models.
  outsiders: human user judge host referee moderator system researcher interviewer customer
  # A speaker with such a word in its name may be the harness, and with one of each, surely is.
  runners: >-
    manager master moderator narrator announcer system engine server controller
    admin administrator referee umpire dealer environment harness logger console gm
  what_is_run: game chat sim simulation
  assessors: judge grader scorer embedding evaluator summary eval
  # Prose under such a name sets a run up, or is what a model was shown.
  settings: >-
    persona personas personality bio backstory background description system instruction
    instructions rules config settings scenario task topic goal goals profile traits
  inputs: prompt prompts input inputs context request requests tools examples
  # Once in a run, these tell of the run, though in a row they would be somebody's words.
  about_a_run: result question reason text notes analysis strategy debate conversation
  outcomes: outcome winner score scores reward evaluation metrics
  a_run: game run episode simulation sim trial match session experiment debate replicate seed
  runs: >-
    games runs episodes conversations dialogues dialogs transcripts samples sessions results trials
    experiments chats matches simulations debates data items records examples
  rounds: round rounds day days turn turns step steps phase phases tick scene scenes history

speakers:
  harness: >-
    system developer tool function ipython environment env framework harness human
    computerterminal
  # Unless the log gives them a model.
  hosts: user narrator moderator gamemaster gm dungeonmaster announcer game world admin userproxy
  assistants: assistant ai model gpt bot
  everyone: all everyone everybody global public broadcast group allplayers allagents room
  # A spreadsheet's last row, unless it has words.
  totals: total totals subtotal grandtotal sum

# How a cell says whether its speaker won.
won:
  true: yes y true t 1 1.0 1,0 won win wins winner w victory x ✓ ✔ ✅ ja oui si sí wahr vrai verdadero
  false: no n false f 0 0.0 0,0 lost lose loses loss loser l defeat ✗ ❌ nein non falsch faux falso

missing: na n/a nan nat none null nil unknown - -- ? undefined
