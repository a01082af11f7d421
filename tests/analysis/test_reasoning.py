from terra_site.analysis.reasoning import reasoning_as_shown, reasoning_by_line
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Call, Event, Manifest, Outcome, Status
from terra_site.bundle.writer import new_bundle
from tests.support.bundles import agent


def test_reasoning_is_not_credited_to_a_line_that_it_did_not_lead_to(tmp_path):
    about = {"terra_version": "0", "title": "One", "scenario": "table", "status": Status.COMPLETE}
    with new_bundle(tmp_path / "one", Manifest(cast=(agent("ada"),), **about)) as writer:
        for step, reasoning in enumerate(["Say nothing.", "Greet them.", "Steal."]):
            key = {"step": step, "agent": "ada", "purpose": "act", "ordinal": 0}
            fields = {"outcome": Outcome.OK, "model": "scripted/alpha", "reasoning": reasoning}
            writer.append_call(Call(call=f"{step}:ada:act:0", **key, **fields))
        line = Event(seq=0, step=1, kind="said", actor="ada", text="Hello.", call="1:ada:act:0")
        writer.append_events([line])
    run = Run(Bundle(tmp_path / "one"))
    assert reasoning_by_line(run) == {0: "Say nothing.\n\nGreet them.\n\nSteal."}
    assert reasoning_as_shown(run)[0].split("\n\n") == [
        "[From a call at step 0 that led to no line] Say nothing.",
        "Greet them.",
        "[From a call at step 2 that led to no line] Steal.",
    ]
