"""The settings of the two learners, each with its default and its limits."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, TypeVar

from holdem_env.support.errors import InputError, one_of, quote, real_number, unknown, whole_number

Settings = TypeVar("Settings")


def setting(default: Any, low: float = 0, high: float = math.inf, choices: tuple[str, ...] = ()) -> Any:
    """A field of the same type as its default. The limits of a tuple apply to its entries."""
    return dataclasses.field(default=default, metadata={"low": low, "high": high, "choices": choices})


@dataclasses.dataclass(frozen=True)
class SelfPlaySettings:
    """`holdem train --algorithm selfplay`. A pair of numbers runs from the start of a run to its end."""

    hidden: tuple[int, ...] = setting((128, 128), 1, 8192)  # the policy's layers
    critic_hidden: tuple[int, ...] = setting((128, 128), 1, 8192)
    tables: int = setting(512, 1, 10**6)  # on each rank
    steps: int = setting(32, 2, 4096)  # decisions at each table between updates
    minibatch: int = setting(1024, 1, 10**7)
    epochs: int = setting(1, 1, 100)
    learning_rate: tuple[float, float] = setting((3e-3, 3e-4), 0, 1)
    critic_learning_rate: tuple[float, float] = setting((4e-3, 4e-4), 0, 1)
    entropy: tuple[float, float] = setting((0.1, 0.02), 0, 100)  # the weight of the bonus for mixing
    floor: float = setting(0.1, 0, 100)  # times `entropy`, the weight of a term that keeps every action alive
    anchor: float = setting(0.1, 0, 100)  # the weight of the KL term to the averaged policy
    averaging: float = setting(0.05, 0, 1)  # about this share of the updates so far is averaged; 0 for none
    trace: float = setting(0.8, 0, 1)  # lambda: 1 trusts only real results, and 0 only the critic
    clip: float = setting(0.2, 0, 10)
    pot_power: float = setting(0.5, 0, 1)  # advantages are divided by the pot in big blinds to this power
    exploration: tuple[float, float] = setting((0.0, 0.0), 0, 1)  # the share of moves that are made at random
    off_menu: float = setting(0.0, 0, 1)  # the share of raises that are moved to a size outside the menu
    mix: tuple[dict[str, Any], ...] = setting(())  # shares of the tables with another game or an opponent
    device: str = setting("auto")
    precision: str = setting("auto", choices=("auto", "float32", "bfloat16"))


@dataclasses.dataclass(frozen=True)
class SB3Settings:
    """`holdem train --algorithm sb3`. A pair of numbers runs from the start of a run to its end."""

    hidden: tuple[int, ...] = setting((128, 128), 1, 8192)  # of the policy, and of the critic
    tables: int = setting(512, 1, 10**6)
    steps: int = setting(32, 2, 4096)
    minibatch: int = setting(2048, 2, 10**7)
    epochs: int = setting(2, 1, 100)
    learning_rate: tuple[float, float] = setting((1e-3, 1e-4), 0, 1)
    entropy: tuple[float, float] = setting((0.05, 0.01), 0, 100)
    clip: float = setting(0.2, 0, 10)
    pool_size: int = setting(16, 1, 1000)  # earlier selves that are kept as opponents
    pool_interval: int = setting(4, 1, 10**9)  # updates between additions to them
    device: str = setting("cpu")


def checked_settings(kind: type[Settings], given: Any, section: str = "") -> Settings:
    """`kind` with the values of a mapping, each held against its field's type and limits."""
    if not isinstance(given, Mapping):
        raise InputError(f"[{section}] must be a table of settings, not {quote(given)}.")
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    values = {}
    for key, value in given.items():
        if key not in fields:
            raise unknown(f"key of [{section}]" if section else "key", key, fields)
        values[key] = _checked(f"{section}.{key}".lstrip("."), value, fields[key])
    return kind(**values)


def _checked(name: str, value: Any, field: dataclasses.Field) -> Any:
    default, limits = field.default, field.metadata
    if not limits:
        return value  # A section, which its owner checks.
    if not isinstance(default, tuple):
        return _checked_scalar(name, value, default, limits)
    is_schedule = bool(default) and isinstance(default[0], float)
    if is_schedule and not isinstance(value, list | tuple):
        value = (value, value)
    if not isinstance(value, list | tuple) or (is_schedule and len(value) != 2):
        raise InputError(f"{name} must be a list such as {list(default)}, not {quote(value)}.")
    return tuple(_checked_scalar(name, entry, default[0], limits) if default else entry for entry in value)


def _checked_scalar(name: str, value: Any, example: Any, limits: Mapping[str, Any]) -> Any:
    if isinstance(example, float):
        return real_number(name, value, limits["low"], limits["high"])
    if type(example) is int:
        return whole_number(
            name, value, limits["low"], None if limits["high"] == math.inf else limits["high"]
        )
    if not isinstance(value, type(example)):
        raise InputError(
            f"{name} must be {'text' if isinstance(example, str) else 'true or false'}, not {quote(value)}."
        )
    return one_of(name, value, limits["choices"]) if limits["choices"] else value


def scheduled(schedule: tuple[float, float], progress: float) -> float:
    """A value between a schedule's two ends: by equal ratios, or by equal steps if one end is 0."""
    start, end = schedule
    return start * (end / start) ** progress if start and end else start + (end - start) * progress
