"""An action: one class is the only source of its schema, its validation and its description."""

import inspect
import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, create_model


class Form(BaseModel):
    """Something for a model to fill in. Fields are strings, integers, booleans or lists of them."""

    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )


class Action(Form):
    """Its docstring is what models are told; its fields are its arguments.

    The actions of one turn share one flat reply, so a field name has one type in all of them.
    """

    @classmethod
    @cache
    def verb(cls) -> str:
        """`ReadLetter` is `read_letter`."""
        return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    @cache
    def describe(cls) -> str:
        return f"{cls.verb()}({', '.join(cls.arguments())}): {cls.summary()}"

    @classmethod
    def arguments(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def summary(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())


A = TypeVar("A", bound=Action)


def make_action(name: str, base: type[A], summary: str | None, fields: dict[str, Any]) -> type[A]:
    """An action with no class statement. Pydantic would search every module for its source."""
    options = {"use_attribute_docstrings": False}
    return create_model(name, __base__=base, __doc__=summary, __cls_kwargs__=options, **fields)
