"""The arguments of a run, checked against each other before a card is dealt."""

import dataclasses
import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from holdem_env.core.table import MAX_SEATS
from holdem_env.evaluation.arena.players import Player
from holdem_env.evaluation.luck.estimators import ESTIMATORS
from holdem_env.evaluation.stats.intervals import MIN_GROUPS, TRUSTED_GROUPS, TRUSTED_MATCH_GROUPS
from holdem_env.history import HandWriter
from holdem_env.sim.game import Game
from holdem_env.sim.spots import OPTIONS, Spot
from holdem_env.support.errors import InputError, one_of, quote, real_number, whole_number
from holdem_env.support.settings import check_names

DEFAULT_HANDS = 10_000
DEFAULT_MATCHES = 300
_MOST = 10**13
_KEYWORDS = (
    "hands",
    "matches",
    "until",
    "seed",
    "estimator",
    "duplicate",
    "details",
    "leaks",
    "record",
    "progress",
    "options",
    "question_budget",
)


@dataclasses.dataclass(frozen=True)
class Plan:
    """What an evaluation is to play, and for how long."""

    game: Game
    groups: int | None  # None: as many as `until` takes
    until: float | None
    seed: int
    estimator: str
    duplicate: bool | None
    options: dict[str, Any] | None = None  # the chosen spot, as plain data

    @property
    def plays_matches(self) -> bool:
        """Whether a group is made of whole matches, and not of single hands."""
        return self.game.episode == "match"

    @property
    def group_size(self) -> int:
        """The hands of a group, or its matches."""
        return _group_size(self.game)

    @property
    def trusted_groups(self) -> int:
        """The fewest groups whose interval needs no warning."""
        if self.plays_matches:
            return TRUSTED_MATCH_GROUPS
        return max(-(-TRUSTED_GROUPS // self.game.max_hands), MIN_GROUPS)

    def duplicates_for(self, players: list[Player]) -> bool:
        """Whether each deal is played in every rotation."""
        remembering = [player.name for player in players if player.remembers_deals]
        if self.duplicate and remembering:
            raise InputError(
                f"Duplicate deals would show {quote(remembering[0])}, which has memory, the same cards "
                "twice. Leave out duplicate."
            )
        return not remembering if self.duplicate is None else bool(self.duplicate)


def make_plan(
    agents: int,
    hands: int | None,
    matches: int | None,
    until: float | None,
    seed: int | None,
    estimator: str,
    duplicate: bool | None,
    settings: dict[str, Any],
    options: Mapping[str, Any] | None = None,
) -> Plan:
    """Checks the arguments of `evaluate` for this many `agents`, and raises `InputError` for a bad one."""
    game = _game(agents, settings if matches is None else {"episode": "match", **settings})
    plays_matches = game.episode == "match"
    if (hands if plays_matches else matches) is not None:
        raise InputError(
            "Give hands for single hands or series, or matches for episode='match', and not a mix of them."
        )
    unit, count = ("matches", matches) if plays_matches else ("hands", hands)
    size = _group_size(game)
    if until is not None:
        until = real_number("until", until, 1e-6)
    elif count is None:
        count = DEFAULT_MATCHES if plays_matches else max(DEFAULT_HANDS, MIN_GROUPS * size)
    groups = None
    if count is not None:
        groups = -(-whole_number(unit, count, 0, _MOST) // size)
        if count < MIN_GROUPS * size:
            shorter = ", or shorten each series with max_hands" if game.episode == "series" else ""
            raise InputError(
                f"{count:,} {unit} are too few for an interval, which needs {MIN_GROUPS} groups of "
                f"{size:,}. Play at least {MIN_GROUPS * size}{shorter}."
            )
    if duplicate not in (None, True, False):
        raise InputError(f"duplicate must be True, False or None, not {quote(duplicate)}.")
    estimator = one_of("estimator", estimator, ("auto", *ESTIMATORS))
    return Plan(
        game, groups, until, given_or_fresh(seed), estimator, duplicate, _plain_options(game, options)
    )


def _group_size(game: Game) -> int:
    return game.num_players * (game.max_hands if game.episode == "series" else 1)


def _plain_options(game: Game, options: Any) -> dict[str, Any] | None:
    if options is None:
        return None
    if isinstance(options, Mapping):  # `reset` has to let an unknown key pass, and a measure need not.
        check_names("option", options, OPTIONS)
    Spot(game, options)
    return {name: _plain(value) for name, value in options.items() if value is not None} or None


def _plain(value: Any) -> Any:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [*map(_plain, value)]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def given_or_fresh(seed: int | None) -> int:
    """A run's seed. A fresh one is short enough to type, and for any reader of JSON to keep exact."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0)


def _game(agents: int, settings: dict[str, Any]) -> Game:
    if settings.get("rules") is None and "num_players" not in settings:
        stack = settings.get("stack")
        seats = len(stack) if isinstance(stack, list | tuple) else min(agents, MAX_SEATS)
        settings = {**settings, "num_players": seats}
    game = Game(_KEYWORDS, **settings)
    if agents > game.num_players:
        raise InputError(
            f"{agents} agents do not fit in {game.num_players} seats. A table can have up to {MAX_SEATS}, "
            "and a round robin, which plays agents in pairs, takes any number."
        )
    return game


def open_record(record: str | os.PathLike[str] | None) -> HandWriter | None:
    """The writer for a user's `record`, if there is one."""
    if record is None:
        return None
    if not isinstance(record, str | os.PathLike):
        raise InputError(f"record must name a file, such as 'hands.phhs', not {quote(record)}.")
    return HandWriter(record)


def plain_settings(game: Game) -> dict[str, Any]:
    """The game's settings as JSON can hold them."""
    return game.settings() | {"observation": str(game.encoder.name)}
