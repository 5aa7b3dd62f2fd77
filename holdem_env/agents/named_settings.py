"""Names that carry an agent's settings, as in "styled:looseness=0.7,bluffs=0" or "styled(bluffs=0)"."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from holdem_env.support.errors import InputError, one_of, quote

_NAME = re.compile(r"([\w-]+)(?::(.+)|\((.*)\))?")


def kind_in(name: str) -> str | None:
    """What stands before the settings, or None if the text is no such name."""
    parts = _NAME.fullmatch(name)
    return parts[1] if parts else None


def name_with(kind: str, maker: Callable[..., Any], settings: Mapping[str, float]) -> str:
    """`kind`, and each setting that is not the default of `maker`."""
    parameters = inspect.signature(maker).parameters
    changed = [f"{key}={value!r}" for key, value in settings.items() if value != parameters[key].default]
    return f"{kind}:{','.join(changed)}" if changed else kind


def settings_in(name: str, maker: Callable[..., Any]) -> dict[str, Any]:
    """The keywords for `maker` that a name holds. All are numbers."""
    parts = _NAME.fullmatch(name)
    assert parts is not None
    kind, text = parts[1], parts[2] or parts[3]
    parameters = inspect.signature(maker).parameters
    settings: dict[str, Any] = {}
    for setting in text.split(",") if text else ():
        key, _, value = (part.strip() for part in setting.partition("="))
        if one_of(f"{kind} setting", key, parameters) in settings:
            raise InputError(f"{quote(name)} gives {key} twice. Keep one.")
        try:
            settings[key] = int(value) if value.isdecimal() else float(value)
        except ValueError:
            example = f"{kind}:{key}={parameters[key].default}"
            raise InputError(f"{key} must be a number, as in {example}, not {quote(value)}.") from None
    return settings
