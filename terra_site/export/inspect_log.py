"""Runs as a log of Inspect (inspect.aisi.org.uk), version 2. Each run is a sample."""

import hashlib
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, BinaryIO

from terra_site.bundle import Bundle
from terra_site.bundle.facts import why_not_compared
from terra_site.export.inspect_sample import InspectSample, model_name
from terra_site.export.json_writer import write_json
from terra_site.version import __version__


def write_json_log(bundles: Sequence[Bundle], file: BinaryIO) -> None:
    samples = (InspectSample(bundle, _began(bundle)).whole() for bundle in bundles)
    write_json(file, _header(bundles) | {"samples": samples})


def write_eval(bundles: Sequence[Bundle], file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:

        def add(name: str, content: Any) -> None:
            with archive.open(name, "w", force_zip64=True) as member:
                write_json(member, content)

        summaries = []
        for bundle in bundles:
            sample = InspectSample(bundle, _began(bundle))
            add(f"samples/{bundle.id}_epoch_1.json", sample.whole())
            summaries.append(sample.summary() | {"completed": True})
        add("summaries.json", summaries)
        add("header.json", _header(bundles))


def _header(bundles: Sequence[Bundle]) -> dict[str, Any]:
    manifests = [bundle.manifest for bundle in bundles]
    tasks = {manifest.collection or manifest.scenario for manifest in manifests}
    models = {model_name(player) for manifest in manifests for player in manifest.players}
    began = min(map(_began, bundles)).isoformat()
    id = hashlib.sha256("".join(manifest.seal for manifest in manifests).encode()).hexdigest()[:22]
    return {
        "version": 2,
        "status": "success",
        "invalidated": any(map(why_not_compared, manifests)),
        "eval": {
            **dict.fromkeys(("eval_id", "run_id", "task_id"), id),
            "created": began,
            "task": tasks.pop() if len(tasks) == 1 else "terra",
            "task_version": 0,
            "dataset": {"samples": len(bundles), "sample_ids": [each.id for each in bundles]},
            # Inspect's own name for an eval that has no one model.
            "model": models.pop() if len(models) == 1 else "none/none",
            "config": {"epochs": 1},
            "packages": {"terra_site": __version__},
        },
        "plan": {"name": "terra", "steps": [], "config": {}},
        "results": {"total_samples": len(bundles), "completed_samples": len(bundles), "scores": []},
        "stats": {"started_at": began, "completed_at": began, "model_usage": {}},
    }


def _began(bundle: Bundle) -> datetime:
    """Inspect needs a date. Where a run has none, it is the moment of the export."""
    with suppress(ValueError, OverflowError):
        began = datetime.fromisoformat(bundle.manifest.created or "")
        return began if began.tzinfo else began.replace(tzinfo=UTC)
    return datetime.now(UTC).replace(microsecond=0)
