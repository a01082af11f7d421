import json
from collections import Counter

import pytest

import terra_site
from terra_site.bundle import Bundle
from tests.support.runs import events_bytes


@pytest.mark.slow
def test_both_saved_forms_give_the_same_eight_conversations(real_data, tmp_path):
    expected = json.loads((real_data / "smallville/expected.json").read_text())
    compressed, stored = terra_site.import_paths([real_data / "smallville"], tmp_path).imported
    assert events_bytes(compressed) == events_bytes(stored)
    bundle = Bundle(stored)
    names = {agent.id: agent.name for agent in bundle.manifest.cast}
    lines = [event for event in bundle.events() if event.kind == "said"]
    assert Counter(names[line.actor] for line in lines) == expected["lines_by_speaker"]
    assert (len({line.scene for line in lines}), len(lines)) == (8, 87)
    assert lines[0].step == expected["conversations"][0]["first_step"]
    doings = Counter(names[event.actor] for event in bundle.events() if event.kind == "acted")
    assert doings == expected["description_changes"]
    assert all(agent.persona and agent.model is None for agent in bundle.manifest.cast)
    assert all(place.x is not None for place in bundle.manifest.places)
