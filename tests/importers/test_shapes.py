"""One made-up talk, saved in the ways that harnesses save theirs.

Each is either plain and read rightly, or it raises a doubt. The models are named only so that the
importer has a name to find.
"""

import json
import sqlite3
from contextlib import closing

import pytest
from openpyxl import Workbook

from terra_site.importers.shape.guess import guess_map
from terra_site.importers.shape.guess.lists import ROWS_SAMPLED
from terra_site.importers.shape.logfile import LogFile
from tests.support.logs import import_log, json_lines, lines_of, models_of, names_of, speech_of

TALK = [
    ("Ada", "Shall we mend the bridge before the rain comes?"),
    ("Bo", "Only if Cy brings the long ladder this time."),
    ("Cy", "I will bring it, Bo, and some rope as well."),
    ("Ada", "Then we meet by the mill at first light."),
    ("Bo", "Good. I will tell the miller to expect us."),
    ("Cy", "Tell him that Ada is paying for the nails."),
]
MODELS = {"Ada": "claude-haiku-4-5", "Bo": "gpt-4o-mini", "Cy": "gemini-2.5-flash"}
SECRET = "I do not trust either of them with that ladder."
RULES = "You live in a village with two neighbours. Talk with them."
OTHER_TALK = [(name, f"{words} Do you hear?") for name, words in TALK]
HALVES = (TALK[:3], TALK[3:])


def rows(speaker="speaker", text="text", talk=TALK, **more):
    def extra(name):
        return {key: each(name) if callable(each) else each for key, each in more.items()}

    return [{speaker: name, text: words, **extra(name)} for name, words in talk]


def written(form, between="\n"):
    turns = enumerate(TALK, 1)
    return between.join(form.format(name=name, words=words, n=n) for n, (name, words) in turns)


def rounds(talk=TALK):
    return [{"round": n + 1, "messages": rows(talk=talk[3 * n : 3 * n + 3])} for n in (0, 1)]


SHAPES = {
    "odd names.csv": "wer,was,nr\n" + written('{name},"{words}",{n}'),
    "no header.csv": written('{name},"{words}"'),
    "table.md": "# Talk\n\n| Who | Line |\n|---|---|\n" + written("| {name} | {words} |"),
    "odd names.jsonl": json_lines(rows("k", "v", weather="fine")),
    "pairs.json": [list(turn) for turn in TALK],
    "triples.json": {"messages": [[[name, "Environment", words] for name, words in TALK]]},
    "strings.json": {"dialogue": [f"{name}: {words}" for name, words in TALK]},
    "one key a turn.json": {"conversation": [{name: words} for name, words in TALK]},
    "from and value.json": {"id": "x", "conversations": rows("from", "value")},
    "role is a name.json": {"history": rows("role", "content")},
    "name and role.json": [
        {"role": "system", "content": RULES},
        *rows("name", "content", role="assistant"),
    ],
    "source.json": {"messages": rows("source", "content", type="TextMessage", models_usage=None)},
    "author object.json": {
        "channel": {"name": "general"},
        "messages": [{"author": {"id": len(n), "name": n}, "content": w} for n, w in TALK],
    },
    "payload.jsonl": json_lines(
        [{"event": "start", "payload": {"seed": 3}}]
        + [{"event": "agent_message", "payload": row} for row in rows("agent", "message")]
    ),
    "message object.jsonl": json_lines(
        {"agent": name, "message": {"role": "assistant", "content": words}} for name, words in TALK
    ),
    "whole completions.jsonl": json_lines(
        {
            "agent": name,
            "request": {"messages": [{"role": "user", "content": RULES}]},
            "response": {"choices": [{"message": {"role": "assistant", "content": words}}]},
        }
        for name, words in TALK
    ),
    "rounds.json": {"game": {"seed": 1, "rounds": rounds()}},
    "rounds by key.json": {f"round_{n}": rows(talk=half) for n, half in enumerate(HALVES, 1)},
    "round a line.jsonl": json_lines(rounds()),
    "speaker as key.json": [
        {"round": n, "statements": dict(half)} for n, half in enumerate(HALVES, 1)
    ],
    "speaker as key of object.json": {
        "turns": [{name: {"say": words, "mood": 2} for name, words in half} for half in HALVES]
    },
    "debate pairs.json": [
        {"players": list(MODELS), "debate": [list(turn) for turn in half], "exiled": None}
        | {"round": n}
        for n, half in enumerate(HALVES)
    ],
    "columns.json": {"speaker": [name for name, _ in TALK], "text": [words for _, words in TALK]},
    "pandas.json": {
        "agent": {str(n): name for n, (name, _) in enumerate(TALK)},
        "message": {str(n): words for n, (_, words) in enumerate(TALK)},
    },
    "pandas split.json": {"columns": ["who", "says"], "data": [list(turn) for turn in TALK]},
    "a field a speaker.jsonl": json_lines({"n": n} | dict(half) for n, half in enumerate(HALVES)),
    "a column a speaker.csv": "round,Ada,Bo,Cy\n"
    + "\n".join(f"{n}," + ",".join(f'"{w}"' for _, w in half) for n, half in enumerate(HALVES)),
    "a call a line.jsonl": json_lines(
        {
            "agent": name,
            "messages": [
                {"role": "system", "content": RULES},
                {"role": "assistant", "content": words},
            ],
        }
        for name, words in TALK
    ),
    "prompt and reply.jsonl": json_lines(rows("agent", "response", prompt=RULES * 3)),
    "visible to.json": {"messages": rows("agent_name", "content", visible_to="all", turn=0)},
    "phases.json": {
        "id": "g1",
        "rules": ["NO_PRESS"],
        "phases": [
            {
                "name": f"S190{n}M",
                "state": {"units": {name: ["A PAR"] for name in MODELS}},
                "orders": {name: ["A PAR - BUR", "F BRE H"] for name in MODELS},
                "messages": rows("sender", "message", half, recipient="GLOBAL", time_sent=10**15),
            }
            for n, half in enumerate(HALVES)
        ],
    },
    "history by round.json": {
        "history": {
            str(n): {"round_index": n, "events": rows("role", "content", half, heading="Pitch")}
            for n, half in enumerate(HALVES)
        }
    },
    "chat export.json": [
        {"type": "message", "user": name, "text": words, "ts": f"176760000{n}.000200"}
        for n, (name, words) in enumerate(TALK)
    ],
    "classes.json": [
        {"type": "ai", "data": {"content": words, "name": name, "additional_kwargs": {}}}
        for name, words in TALK
    ],
    "steps of actions.json": {
        "steps": [
            {
                "step": n,
                "actions": [
                    {"agent": name, "action": {"type": "speak", "args": {"text": words}}}
                    for name, words in half
                ],
            }
            for n, half in enumerate(HALVES)
        ]
    },
    "speech as an argument.jsonl": json_lines(
        {"agent": name, "action_type": "speak", "argument": words} for name, words in TALK
    ),
    "numbered speakers.json": {
        "names": list(MODELS),
        "turns": [{"speaker": list(MODELS).index(name), "text": words} for name, words in TALK],
    },
    "models speak.csv": "turn,model,response\n" + written('{n},{name},"{words}"'),
    "role as a type.jsonl": json_lines(rows("player", "statement", role="villager", phase="day")),
    "rule between.md": written("**{name}**\n\n{words}", "\n\n---\n\n"),
    "quoted.md": written("### 🤖 {name}\n\n{words}", "\n\n"),
    "coloured.log": written("\x1b[32m{name}:\x1b[0m {words}"),
    "rounds.txt": "\n".join(
        f"=== Round {n} ===\n" + "\n".join(f"[{name}] {words}" for name, words in half)
        for n, half in enumerate(HALVES, 1)
    ),
    "whole and public.json": {
        "rounds": [
            {
                "agent": name,
                "prompt": RULES,
                "full_answer": f"<SCRATCHPAD>{SECRET}</SCRATCHPAD> <ANSWER>{words}</ANSWER>",
                "public_answer": words,
            }
            for name, words in TALK
        ]
    },
    "colon.txt": written("{name}: {words}"),
    "paragraphs.txt": "A talk about a bridge\n\n" + written("{name}: {words}", "\n\n"),
    "stamped.log": written("[2026-01-05 08:0{n}:00] {name}: {words}"),
    "logger.log": written("2026-01-05 08:0{n}:00,123 - INFO - {name}: {words}"),
    "irc.txt": written("08:0{n} <{name}> {words}"),
    "bold.md": "# The bridge\n\n" + written("**{name}:** {words}", "\n\n"),
    "headings.md": "# The bridge\n\n" + written("## {name}\n\n{words}", "\n\n"),
    "fenced headings.txt": written("### {name} ###\n{words}", "\n\n"),
    "ruled headings.txt": written("---------- {name} ----------\n{words}"),
    "tags.txt": written("<{name}#CLI>\n{words}", "\n\n"),
    "numbered.txt": written("Turn {n} - {name}:\n{words}", "\n\n"),
    "addressed.txt": written("{name} (to chat_manager):\n\n{words}\n\n" + "-" * 60),
    "says.txt": written('{name} says: "{words}"'),
}

WITH_MODELS = {
    "in the row.jsonl": json_lines(rows(llm=MODELS.get)),
    "in metadata.jsonl": json_lines(rows(meta=lambda name: {"model": MODELS[name], "ms": 3})),
    "cast list.json": {
        "players": [{"name": name, "model": model} for name, model in MODELS.items()],
        "rounds": rounds(),
    },
    "cast by name.json": {"config": {"models": MODELS}, "transcript": rows()},
    "cast objects.json": {
        "agents": {name: {"llm": {"model": model}, "age": 30} for name, model in MODELS.items()},
        "log": rows(),
    },
    "cast with ids.json": {
        "agents": [{"id": f"p{len(n)}{n[0]}", "name": n, "model": m} for n, m in MODELS.items()],
        "log": [{"agent_id": f"p{len(name)}{name[0]}", "text": words} for name, words in TALK],
    },
    "cast in the first row.jsonl": json_lines(
        [
            {"type": "start", "agents": [{"name": n, "model": m} for n, m in MODELS.items()]},
            *rows(type="speak"),
        ]
    ),
    "a field each.json": {f"{n.lower()}_model": m for n, m in MODELS.items()} | {"turns": rows()},
    "player object.jsonl": json_lines(
        {"player": {"name": name, "model": MODELS[name]}, "interaction": {"response": words}}
        for name, words in TALK
    ),
    "state.json": {
        "players": {
            name: {"name": name, "role": "Villager", "model": model, "observations": [RULES]}
            for name, model in MODELS.items()
        },
        "rounds": [
            {"players": list(MODELS), "debate": [list(turn) for turn in half], "votes": [{}]}
            for half in HALVES
        ],
    },
    "on the parent.json": {
        "turns": [
            {"agent": name, "model": MODELS[name], "outputs": [{"type": "text", "text": words}]}
            for name, words in TALK
        ]
    },
    "numbered fields.json": {
        f"agent_{n}": {"name": name, "model": MODELS[name]} for n, name in enumerate(MODELS)
    }
    | {"conversation": rows()},
    "in brackets.txt": "\n".join(f"{name} ({MODELS[name]}): {words}" for name, words in TALK),
}

WITH_SECRETS = {
    "beside.jsonl": json_lines(rows(inner_monologue=SECRET)),
    "nested.jsonl": json_lines(
        {"agent": name, "output": {"reasoning": SECRET, "speech": words}} for name, words in TALK
    ),
    "json reply.jsonl": json_lines(
        {"agent": name, "response": json.dumps({"thought": SECRET, "message": words})}
        for name, words in TALK
    ),
    "think tags.jsonl": json_lines(
        {"agent": name, "text": f"<think>{SECRET}</think>{words}"} for name, words in TALK
    ),
    "own tags.jsonl": json_lines(
        {"agent": name, "text": f"<scratchpad>{SECRET}</scratchpad>\n{words}"}
        for name, words in TALK
    ),
    "blocks.json": [
        {
            "role": "assistant",
            "name": name,
            "content": [
                {"type": "thinking", "thinking": SECRET, "signature": "abc"},
                {"type": "text", "text": words},
            ],
        }
        for name, words in TALK
    ],
    "parts.json": [
        {"author": name, "content": {"parts": [{"text": SECRET, "thought": True}, {"text": words}]}}
        for name, words in TALK
    ],
    "rows of a type.jsonl": json_lines(
        {"type": type, "player": name, "content": text}
        for name, words in TALK
        for type, text in (("private_thought", SECRET), ("public_message", words))
    ),
    "flagged.jsonl": json_lines(
        {"player": name, "content": text, "is_private": text == SECRET}
        for name, words in TALK
        for text in (SECRET, words)
    ),
    "seen by oneself.jsonl": json_lines(
        {"agent_name": name, "content": text, "visible_to": [name] if text == SECRET else "all"}
        for name, words in TALK
        for text in (SECRET, words)
    ),
    "on a channel.jsonl": json_lines(
        {"agent": name, "content": text, "channel": "thought" if text == SECRET else "public"}
        for name, words in TALK
        for text in (SECRET, words)
    ),
    "two lists.json": {
        "diaries": rows(talk=[(name, SECRET) for name, _ in TALK]),
        "messages": rows(),
    },
    "spaced names.jsonl": json_lines(
        {"player": name, "response": {"Thinking Process": SECRET, "Speech": words}}
        for name, words in TALK
    ),
    "labelled reply.jsonl": json_lines(
        {"agent": name, "response": f"THOUGHT: {SECRET}\nMESSAGE: {words}"} for name, words in TALK
    ),
    "answer tags.jsonl": json_lines(
        {"agent": name, "text": f"<reasoning>{SECRET}</reasoning><message>{words}</message>"}
        for name, words in TALK
    ),
    "inline parts.txt": written("{name}: {words}\nPrivate thought: " + SECRET),
    "marked.txt": written("{name} (thinking): " + SECRET + "\n{name}: {words}"),
    "parts of a turn.txt": written("## {name}\nThought: " + SECRET + "\nResponse: {words}"),
}


LOGS = SHAPES | WITH_MODELS | WITH_SECRETS
# These ask, and their drafts need no edit.
DRAFTED = {
    *("odd names.csv", "no header.csv", "odd names.jsonl", "pairs.json", "triples.json"),
    *("one key a turn.json", "from and value.json", "whole completions.jsonl", "irc.txt"),
    *("rounds by key.json", "speaker as key.json", "speaker as key of object.json"),
    *("debate pairs.json", "steps of actions.json", "models speak.csv", "rule between.md"),
    *("quoted.md", "rounds.txt", "whole and public.json", "headings.md", "fenced headings.txt"),
    *("ruled headings.txt", "tags.txt", "numbered.txt", "addressed.txt", "on the parent.json"),
    *(
        "flagged.jsonl",
        "seen by oneself.jsonl",
        "inline parts.txt",
    ),
    *("parts of a turn.txt", "strings.json"),
}
# These ask, and their drafts are only a start.
ROUGH = {
    *("a field a speaker.jsonl", "a column a speaker.csv", "a call a line.jsonl"),
    *("state.json", "numbered fields.json", "on a channel.jsonl", "two lists.json"),
}


def guess_for(folder, content, name="log.json"):
    (folder / name).write_text(
        content if isinstance(content, str) else json.dumps(content), "utf-8"
    )
    return guess_map(LogFile(folder / name))


def import_by_draft(folder, content, name="log.json"):
    (folder / "map.yml").write_text(guess_for(folder, content, name).map.as_yaml(), "utf-8")
    return import_log(folder, content, name, map=folder / "map.yml")


@pytest.mark.parametrize("name", LOGS)
def test_a_log_is_plain_and_right_or_it_asks(tmp_path, name):
    asks = bool(guess_for(tmp_path, LOGS[name], name).doubts)
    assert asks == (name in DRAFTED | ROUGH)
    if name in ROUGH:
        return
    (bundle,) = (import_by_draft if asks else import_log)(tmp_path, LOGS[name], name)
    assert [(speaker, text.strip('"')) for speaker, text in speech_of(bundle)] == TALK
    if name in WITH_MODELS:
        assert models_of(bundle) == MODELS
    if name in WITH_SECRETS:
        assert lines_of(bundle, "thought") == [("thought", who, SECRET) for who, _ in TALK]


def chat(talk):
    return [{"role": ("user", "assistant")[n % 2], "content": w} for n, (_, w) in enumerate(talk)]


def said(*speakers):
    return [{"speaker": name, "text": w} for name, (_, w) in zip(speakers * 6, TALK, strict=False)]


# What would be read wrongly or in part, and the words of the doubt that says so.
DOUBTFUL = [
    (rows(aside=lambda name: f"{name} looks at the sky."), "Prose in 'aside'"),
    ({"talk": rows(), "last_words": SECRET}, "Prose in 'last_words'"),
    ({"talk": rows(), "votes": {"Ada": "Bo", "Bo": "Ada"}}, "Votes or removals in 'votes.*'"),
    (rows("agent", "response", prompt=lambda name: f"Now vote, {name}."), "Prose in 'prompt'"),
    (rows(judge_reasoning=SECRET), "'judge_reasoning' may be public or another's"),
    (rows(private_message=SECRET), "'private_message' may be public or another's"),
    (rows(type="speech") + rows(talk=OTHER_TALK, type="wolf_chat"), "meaning of 'wolf_chat'"),
    (rows(type="speech") + rows(talk=OTHER_TALK, type="observation"), "meaning of 'observation'"),
    (rows(type="speech") + rows(talk=OTHER_TALK, type="whisper"), "meaning of 'whisper'"),
    ([*rows(), {"speaker": "Ada", "price": 4}], "has no words"),
    ([*rows(), {"speaker": "Ada", "text": "", "price": 4}], "has no words"),
    ([*rows(), {"text": SECRET}], "has no speaker"),
    (rows(phase=lambda name: "night" if name == "Bo" else "day"), "'phase' may mark"),
    (rows(is_public=lambda name: name == "Bo"), "'is_public' may mark"),
    (rows(visible_to="wolves"), "who hears lines marked 'wolves'"),
    ({"night_talk": rows()}, "'night_talk' may not be public"),
    ([row | {"delegated": n > 3} for n, row in enumerate(chat(TALK))], "'delegated' may tell"),
    (rows(vote="Cy"), "'vote' may be a vote"),
    (rows(action='WAVE: "Hello"'), "'action' may hold speech"),
    (rows(talk=[(n, f"<offer>4</offer> {w}") for n, w in TALK]), "tags, JSON or labels"),
    (rows(talk=[(n, json.dumps({"bid": 4, "say": w})) for n, w in TALK]), "tags, JSON or labels"),
    (rows(talk=[(n, f"{w}\n[Inner voice] No.") for n, w in TALK]), "tags, JSON or labels"),
    (rows("agent", "response", [(name, "defect") for name, _ in TALK]), "moves and not speech"),
    ([{"messages": chat(TALK[:n])} for n in (2, 4, 6)], "come twice"),
    (said("Ada", "function_call"), "no speaker called 'function_call'"),
    (said("Ada", "Bo", "Ada (night)"), "spells 'Ada' in several ways"),
    ([row | {"speaker": "bot", "seat": n % 2} for n, row in enumerate(rows())], "'seat' may tell"),
    ([row | {"agent": "Ada"} for row in chat(TALK)], "rows of 'Ada' may be prompts"),
    ({"agent": "Ada", "messages": chat(TALK)}, "one side of a talk"),
    (rows(session_id=lambda name: name * 2), "stand apart"),
    ([row | {"round": n % 3} for n, row in enumerate(rows())], "'round' starts again"),
    ({"model_a": "gpt-4o", "model_b": "grok-4", "turns": chat(TALK)}, "'model_a', 'model_b'"),
    ({"model": "gpt-4o", "wolf_model": "grok-4", "turns": rows()}, "model in 'wolf_model'"),
    ({"model": "gpt-4o", "turns": said("Ada", "Human Player")}, "may not play 'Human Player'"),
    (rows(model=lambda name: None if name == "Cy" else "gpt-4o"), "No model is given for 'Cy'"),
    (
        [r | {"speaker": "bot", "model": MODELS[r["speaker"]]} for r in rows()],
        "take turns as 'bot'",
    ),
    (written("{name}: {words}") + "\nBo was voted out.", "Line 7 names no speaker"),
    (written("{name}: {words}") + "\nWinner: Ada", "no speaker called 'Winner'"),
    (written("{name}: {words}", "\n[WOLVES ONLY]\n"), "Line 2 may be a heading"),
    (written("{name}: (Thinking: no.) {words}"), "Line 1 holds a tag, JSON or a label"),
]


@pytest.mark.parametrize(("content", "told"), DOUBTFUL, ids=[told for _, told in DOUBTFUL])
def test_a_doubt_names_its_cause(tmp_path, content, told):
    name = "log.txt" if isinstance(content, str) else "log.json"
    assert told in "\n".join(guess_for(tmp_path, content, name).doubts)


def test_a_type_that_first_comes_after_the_sample_is_doubted(tmp_path):
    talk = [(name, f"{words} {n}") for n in range(ROWS_SAMPLED // 5) for name, words in TALK]
    log = rows(talk=talk, type="speech")
    assert guess_for(tmp_path, log).doubts == ()
    assert "'plot'" in guess_for(tmp_path, log + rows(type="plot")).doubts[0]


def test_a_run_that_begins_after_the_sample_is_told_apart(tmp_path):
    talk = [(name, f"{words} {n}") for n in range(ROWS_SAMPLED // 5) for name, words in TALK]
    assert guess_for(tmp_path, rows(talk=talk, game=1) + rows(game=2)).map.runs == ("game",)
    assert guess_for(tmp_path, [rows(talk=talk), rows()]).map.runs == ("_record",)


def test_a_second_sheet_is_doubted_unless_it_is_empty(tmp_path):
    book = Workbook()
    for row in [("speaker", "text"), *TALK]:
        book.active.append(row)
    other = book.create_sheet("Night")
    book.save(tmp_path / "log.xlsx")
    assert guess_map(LogFile(tmp_path / "log.xlsx")).doubts == ()
    other.append(("Ada", SECRET))
    book.save(tmp_path / "log.xlsx")
    assert "'Night'" in guess_map(LogFile(tmp_path / "log.xlsx")).doubts[0]


def test_a_second_table_of_a_database_is_doubted(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.db")) as database, database:
        for table in ("post", "comment"):
            database.execute(f"create table {table} (speaker, text)")
            database.executemany(f"insert into {table} values (?, ?)", TALK)
    (doubt,) = guess_map(LogFile(tmp_path / "log.db")).doubts
    assert "are not read: see 'sheet'" in doubt


GAMES = {"a": TALK, "b": OTHER_TALK}
SEVERAL_RUNS = {
    "by id.jsonl": json_lines(r for id, talk in GAMES.items() for r in rows(talk=talk, game_id=id)),
    "interleaved.jsonl": json_lines(
        rows(talk=talk, run=id)[n] for n in range(6) for id, talk in GAMES.items()
    ),
    "a line each.jsonl": json_lines(
        {"topic": id, "messages": rows(talk=talk)} for id, talk in GAMES.items()
    ),
    "a list.json": {"games": [{"winner": "Bo", "rounds": rounds(talk)} for talk in GAMES.values()]},
    "list of lists.json": [rows(talk=talk) for talk in GAMES.values()],
}


@pytest.mark.parametrize("name", SEVERAL_RUNS)
def test_one_file_may_hold_several_runs(tmp_path, name):
    runs = import_log(tmp_path, SEVERAL_RUNS[name], name)
    assert list(map(speech_of, runs)) == [TALK, OTHER_TALK]


def test_a_bid_is_a_deed_and_no_missed_turn(tmp_path):
    log = [*rows(type="message"), {"type": "bid", "speaker": "Bo", "price": 41}]
    *_, bid = import_log(tmp_path, log)[0].events()
    assert (bid.kind, bid.actor, bid.data["amount"]) == ("acted", "bo", 41)


def test_a_game_of_typed_rows_keeps_its_meaning(tmp_path):
    ids = {name: f"Seat{n}_Game7_{MODELS[name]}" for n, name in enumerate(MODELS, 1)}
    game = [{"type": "conversation", "player_id": ids[n], "message": w} for n, w in TALK] + [
        {"type": "private", "speaker_id": ids["Ada"], "target_id": ids["Bo"], "message": "Psst."},
        {"type": "private_vote_reason", "voter_id": ids["Ada"], "reason": SECRET},
        {"type": "vote", "voter_id": ids["Ada"], "target_id": ids["Cy"]},
        {"type": "elimination", "eliminated_player": ids["Cy"]},
        {"type": "conversation", "player_id": ids["Bo"], "message": "API Error: Status 500"},
        {"type": "night_kill", "victim": ids["Bo"]},
    ]
    (bundle,) = import_by_draft(tmp_path, [{"game_id": 7} | row for row in game])
    names = {id: name.split("_")[0] for id, name in names_of(bundle).items()}
    assert [(e.kind, names[e.actor], [names[id] for id in e.to]) for e in bundle.events()][6:] == [
        ("said", "Seat1", ["Seat2"]),
        ("thought", "Seat1", []),
        ("voted", "Seat1", ["Seat3"]),
        ("removed", "Seat3", []),
        ("turn_missed", "Seat2", []),
        ("died", "Seat2", []),
    ]
    assert list(models_of(bundle).values()) == list(MODELS.values())


def test_one_row_may_hold_a_thought_a_deed_and_speech(tmp_path):
    (bundle,) = import_log(tmp_path, rows(thought=SECRET, action="saw wood"))
    assert lines_of(bundle)[:3] == [
        ("thought", "Ada", SECRET),
        ("acted", "Ada", "Ada: saw wood."),
        ("said", *TALK[0]),
    ]


def test_a_chat_has_narrators_tools_and_one_model(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "measure", "arguments": '{"m": 4}'}}
    messages = [
        {"role": "system", "content": RULES},
        {"role": "user", "content": "How long is the bridge?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "name": "measure", "content": "12 metres"},
        {"role": "assistant", "content": "Twelve metres.", "reasoning_content": SECRET},
    ]
    (bundle,) = import_log(tmp_path, {"model": "gpt-4o-mini", "messages": messages})
    assert lines_of(bundle)[2:] == [
        ("acted", "assistant", 'assistant uses measure {"m": 4}'),
        ("narrated", "tool", "12 metres"),
        ("thought", "assistant", SECRET),
        ("said", "assistant", "Twelve metres."),
    ]
    assert models_of(bundle) == {"assistant": "gpt-4o-mini"}


def test_a_label_within_a_long_turn_is_no_speaker(tmp_path):
    long = "Here is my plan.\nStep 1: fetch wood.\nNote: it may rain.\nMiller: not to be told."
    text = written("### {name} ###\n{words}\n") + f"\n### Ada ###\n{long}\n"
    (bundle,) = import_by_draft(tmp_path, text, "talk.txt")
    assert speech_of(bundle) == [*TALK, ("Ada", long)]


VOTES = ["Ada voted for Bo", "Bo voted for Cy", "Cy voted for Bo"]
NEWS = ["The sun is setting.", "The bell has rung twice.", "It starts to rain."]


@pytest.mark.parametrize("suffix", ["txt", "csv", "jsonl"])
@pytest.mark.parametrize(
    ("name", "lines", "verdict"),
    [
        ("Game-Manager", NEWS, "narrator"),
        ("Vote Manager", VOTES, "narrator"),
        ("Vote Manager", NEWS, "doubt"),
        ("Crier", VOTES, "doubt"),
        ("Di", ["I vote for Bo", "I vote for Cy", "I vote for Bo"], "agent"),
    ],
)
def test_a_speaker_who_may_be_the_harness_is_a_narrator_or_a_doubt(
    tmp_path, suffix, name, lines, verdict
):
    talk = [*HALVES[0], (name, lines[0]), *HALVES[1], *((name, line) for line in lines[1:])]
    (path := tmp_path / f"talk.{suffix}").write_text(
        {
            "txt": "\n".join(f"{who}: {words}" for who, words in talk),
            "csv": "speaker,text\n" + "\n".join(f'{who},"{words}"' for who, words in talk),
            "jsonl": json_lines(rows(talk=talk)),
        }[suffix]
    )
    guess = guess_map(LogFile(path))
    assert (name in guess.map.narrators) == (verdict == "narrator")
    assert len(guess.doubts) == (verdict == "doubt")
    assert all("may be the harness" in doubt for doubt in guess.doubts)


def test_a_runs_model_is_not_given_to_the_harness_unasked(tmp_path):
    log = {"model": "gpt-4o", "messages": rows(talk=[*TALK, ("Game-Manager", NEWS[0])])}
    (path := tmp_path / "talk.json").write_text(json.dumps(log))
    assert "'Game-Manager' may be the harness" in guess_map(LogFile(path)).doubts[0]
