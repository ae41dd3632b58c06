"""The fields of the request being answered, each checked."""

from enum import StrEnum
from typing import Any, TypeVar

from flask import request

from airsig_sdk.errors import UsageError
from airsig_sdk.registry.names import normal_name
from airsig_sdk.studio.takes import Input, Purpose, Role, Task

Value = TypeVar("Value")
Choice = TypeVar("Choice", bound=StrEnum)


def field(name: str, kind: type[Value]) -> Value:
    try:
        body = request.get_json()
    except RecursionError:
        raise UsageError("the request is nested too deeply") from None
    value: Any = body.get(name) if isinstance(body, dict) else None
    # JavaScript writes a whole float without its point.
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise UsageError(f"the request needs {name}, of type {kind.__name__}")
    return value


def choice(name: str, choices: type[Choice]) -> Choice:
    if (value := field(name, str)) not in list(choices):
        raise UsageError(f"{name} must be one of {', '.join(choices)}")
    return choices(value)


def typed_name() -> str:
    """The name in the form, trimmed of spaces that nobody could see. It may be empty."""
    name = field("name", str).strip()
    return name and normal_name(name)


def listed_user() -> str:
    """A name from the list of users. It is not trimmed, as an app may have enrolled one with spaces."""
    return normal_name(field("user", str))


def used_input() -> Input:
    return choice("input", Input)


def page() -> str:
    return field("page", str)


def purpose() -> Purpose:
    return Purpose(choice("task", Task), typed_name(), choice("role", Role), field("replace", bool))
