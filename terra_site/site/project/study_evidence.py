"""A study's charts and findings, for the owner's pages. They are those of the study's own page."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from terra_site.analysis.comparing.observations import Observation, observations
from terra_site.analysis.comparing.results import StudyResult, result_of
from terra_site.analysis.rubrics.catalogue import rubric_files
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.store import studies_among
from terra_site.errors import BadInput, suggest
from terra_site.site.building.cache import Cache
from terra_site.site.figures.charts import Chart
from terra_site.site.figures.study_charts import study_charts
from terra_site.site.withholding.published import Published

_STORED = "observations.json"


class StudyEvidence:
    """Iterating over it gives the studies' ids."""

    def __init__(self, published: Published, cache: Cache | None) -> None:
        self._stamps, self._cache = published.stamps, cache
        self._studies = studies_among(published.bundles.values())
        self._results: dict[str, tuple[StudyResult, dict[str, Chart]]] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._studies)

    def chart(self, study: str, measure: str) -> dict[str, Any]:
        result, chart = self._look_up(study, measure)
        return {"result": result, "chart": chart}

    def finding(self, study: str, measure: str) -> dict[str, Any]:
        result, chart = self._look_up(study, measure)
        return {"result": result, "measure": result.measures[measure], "charted": chart}

    def _look_up(self, study: str, measure: str) -> tuple[StudyResult, Chart]:
        if study not in self._studies:
            raise BadInput(f"there is no study '{study}'. {suggest(study, self._studies)}")
        if study not in self._results:
            result = result_of(self._studies[study], self._observations)
            self._results[study] = result, study_charts(result)
        result, charts = self._results[study]
        if measure in charts:
            return result, charts[measure]
        if measure in rubric_files():
            raise BadInput(
                f"{study} has no labels that count under the rubric '{measure}' as it stands. "
                f"Run: terra annotate --study {study} --rubric {measure} --model M"
            )
        raise BadInput(f"{study} has no measure '{measure}'. {suggest(measure, charts)}")

    def _observations(self, bundle: Bundle) -> list[Observation]:
        def write(folder: Path) -> None:
            (folder / _STORED).write_bytes(msgspec.json.encode(observations(Run(bundle))))

        if self._cache is None:
            return observations(Run(bundle))
        entry = self._cache.entry(["observations", bundle.id, self._stamps[bundle.id]], write)
        return msgspec.json.decode((entry / _STORED).read_bytes(), type=list[Observation])
