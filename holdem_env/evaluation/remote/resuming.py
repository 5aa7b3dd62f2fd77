"""A run against Slumbot keeps all that it needs to go on in its record, as one more field of each hand."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from holdem_env.evaluation.remote.results import Winnings
from holdem_env.history.replaying import replay
from holdem_env.support.errors import InputError, quote
from holdem_env.support.files import check_version

_VERSION = 1
_FIELD = "_slumbot"


class _Saved(msgspec.Struct):
    version: int
    agent: str
    chips: dict[str, Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]]  # by estimator
    unfinished: Annotated[int, msgspec.Meta(ge=0)]  # in the run so far


def saved_fields(agent: str, chips: dict[str, float], unfinished: int) -> dict[str, Any]:
    """What to add to a hand's record."""
    saved = _Saved(_VERSION, agent, {name: float(won) for name, won in chips.items()}, unfinished)
    return {_FIELD: msgspec.to_builtins(saved)}


def resume(path: Path, agent: str, winnings: Winnings) -> None:
    """Adds the hands of an earlier run to `winnings`."""
    for hand in replay(path) if path.stat().st_size else ():
        field = hand.fields.get(_FIELD)
        if isinstance(field, dict):
            check_version("record of a run against Slumbot", field.get("version"), _VERSION)
        try:
            saved = msgspec.convert(field, _Saved)
        except msgspec.ValidationError:
            saved = None
        if saved is None or "raw" not in saved.chips:
            if hand.status != "error" and not winnings.hands:
                raise InputError(
                    f"{str(path)!r} holds hands that are of no run against Slumbot. Name a new file."
                )
            # A full disk, or a machine that lost power, may have cut it off.
            winnings.warnings.append(f"{hand.source} is damaged or is not of this run, and is left out.")
        elif saved.agent != agent:
            raise InputError(
                f"{str(path)!r} holds a run of the agent {quote(saved.agent)}, not of {quote(agent)}. Name a "
                "new file to start another run."
            )
        else:
            winnings.add(saved.chips)
            winnings.unfinished = saved.unfinished
