"""A recipe's mix: shares of the tables that play another game, or against an opponent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from holdem_env.core.rules import SETTINGS
from holdem_env.core.tournament import Tournament
from holdem_env.sim.game import Game
from holdem_env.sim.keywords import Keywords
from holdem_env.support.errors import InputError, quote, real_number
from holdem_env.support.settings import check_names, declared

PAST = "past"  # The opponent that stands for the learner's earlier selves.
_MIX_KEYS = ("share", "opponent", "stack_range", *SETTINGS)
_STACKS = {"stack", "stack_range"}  # A game has one or the other.


class Share(NamedTuple):
    share: float
    game: dict[str, Any]
    opponent: Any  # None where the learner plays every seat; else it has seat 0, and this agent the rest


def checked_mix(game: Mapping[str, Any], mix: Sequence[Any], section: str = "selfplay") -> list[Share]:
    """A recipe's mix, and then plain self-play of `game` for the share that is left."""
    shares = []
    for entry in mix:
        if not isinstance(entry, Mapping) or "share" not in entry:
            raise InputError(
                f"Each entry of {section}.mix needs a share, as in {{share = 0.1}}, not {quote(entry)}."
            )
        check_names(f"key of {section}.mix", entry, _MIX_KEYS)
        changes = {key: value for key, value in entry.items() if key not in ("share", "opponent")}
        settings = merge_games(game, changes)
        if (mixed := Game(**settings).rules.variant) != (variant := Game(**game).rules.variant):
            raise InputError(
                f"A policy is for one variant, so {section}.mix cannot add {mixed} to a run of {variant}. "
                "Train each on its own."
            )
        share = real_number(f"A share of {section}.mix", entry["share"], 0, 1)
        shares.append(Share(share, settings, entry.get("opponent")))
    rest = 1 - sum(share for share, _, _ in shares)
    if rest < -1e-9:
        raise InputError(
            f"The shares of {section}.mix add up to {1 - rest:g}. They must add up to at most 1."
        )
    return [*shares, Share(max(rest, 0), dict(game), None)]


def merge_games(game: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`game` with `changes`, less any of its own settings that those would contradict."""
    dropped = {
        name
        for name, field in declared(Keywords).items()
        if any(other in changes and changes[other] not in needed for other, needed in field.only_with.items())
    }
    if any(changes.get(name) is not None for name in (*_STACKS, "subgame")):
        dropped |= _STACKS
    if changes.get("episode", "match") != "match":
        dropped |= set(declared(Tournament))
    return {key: value for key, value in game.items() if key not in dropped} | dict(changes)
