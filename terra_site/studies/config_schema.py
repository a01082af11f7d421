"""A JSON Schema of configs and studies, from which editors complete and check them."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from terra_site.engine.catalogue import load_scenario, scenario_names
from terra_site.studies.design import StudySettings


def config_schema() -> dict[str, Any]:
    types = {name: load_scenario(name).config_type for name in scenario_names()}
    models: list[type[BaseModel]] = [*types.values(), StudySettings]
    references, shared = models_json_schema([(each, "validation") for each in models])
    definitions = shared["$defs"]

    def of(model: type[BaseModel]) -> dict[str, Any]:
        name = references[model, "validation"]["$ref"].rpartition("/")[2]
        definition: dict[str, Any] = definitions[name]
        return definition

    cases = []
    for name, config_type in types.items():
        of(config_type)["properties"] |= of(StudySettings)["properties"]
        is_this = {"properties": {"scenario": {"const": name}}, "required": ["scenario"]}
        cases.append({"if": is_this, "then": references[config_type, "validation"]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A Terra config or study",
        "type": "object",
        "properties": {"scenario": {"enum": list(types), "description": "Which world to run."}},
        "required": ["scenario"],
        "allOf": cases,
        "$defs": definitions,
    }
