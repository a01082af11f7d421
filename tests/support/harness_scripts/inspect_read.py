"""Open a log with each of Inspect's readers, and print what they found as JSON.

This runs in the Python that has Inspect, not in Terra's.
"""

import json
import sys

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries, read_eval_log_samples

found = {}
for path in sys.argv[1:]:
    log = read_eval_log(path, resolve_attachments="full")
    ids = [sample.id for sample in log.samples]
    assert sorted(each.id for each in read_eval_log_sample_summaries(path)) == sorted(ids)
    streamed = read_eval_log_samples(path, all_samples_required=not log.invalidated)
    assert sorted(each.id for each in streamed) == sorted(ids)
    assert read_eval_log(path, header_only=True).status == "success"
    found[path] = {
        sample.id: {
            "texts": [each.text or each.content[0].reasoning for each in sample.messages],
            "is_invalid": log.invalidated and sample.invalidation is not None,
            "input_tokens": [
                usage.input_tokens
                + (usage.input_tokens_cache_read or 0)
                + (usage.input_tokens_cache_write or 0)
                for event in sample.events
                if event.event == "model" and (usage := event.output.usage)
            ],
            "calls": [
                [event.model, [each.text for each in event.input], event.output.completion]
                for event in sample.events
                if event.event == "model"
            ],
        }
        for sample in log.samples
    }
print(json.dumps(found))
