"""What a seat knows beyond the record of its hand: the game, and the hands that came before."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.rules import Rules
from holdem_env.core.table import MAX_SEATS, SHOW_ALL, SINGLE_RULES, WAIT, Table, record_type
from holdem_env.core.variants import VARIANTS
from holdem_env.ranges.range import Range
from holdem_env.support.settings import declared

TALLIES = ("hands", "entered", "raised_preflop", "raises", "calls", "checks", "folds", "showdowns")

# A seat's row holds those counts, its chips won in the last hand, and the two cards that it showed there.
LAST_PAYOFF, LAST_SHOWN = len(TALLIES), len(TALLIES) + 1


@functools.cache
def tally_type(seats: int) -> np.dtype:
    """The seats come last, so that a view can copy only those of its table."""
    return record_type([("last_board", "i8", (5,)), ("by_seat", "i8", (seats, LAST_SHOWN + 2))])


TALLY = tally_type(MAX_SEATS)


def tally_fields(tallies: np.ndarray, seats: int = MAX_SEATS) -> dict[str, np.ndarray]:
    """The parts of some tallies, under their names in `info`. They are not copied."""
    by_seat = tallies["by_seat"][:, :seats]
    return {
        "tallies": by_seat[..., :LAST_PAYOFF],
        "last_payoffs": by_seat[..., LAST_PAYOFF],
        "last_shown": by_seat[..., LAST_SHOWN:],
        "last_board": tallies["last_board"],
    }


def new_tallies(count: int, seats: int = MAX_SEATS) -> np.ndarray:
    """The tallies of episodes in which no hand has ended."""
    tallies = np.zeros(count, tally_type(seats))
    tallies["by_seat"][..., LAST_SHOWN:] = tallies["last_board"] = UNKNOWN
    return tallies


class Context(NamedTuple):
    """Goes with a batch of records, and holds nothing that is hidden. Whatever is left out is not known."""

    levels: tuple[Rules, ...] = ()  # by a record's level
    payouts: tuple[float, ...] = ()
    ranges: tuple[Range, ...] = ()  # of a subgame: the first player's, then the button's
    # The rest have an entry for each record.
    hand_rules: tuple[Rules, ...] = ()  # in place of `levels`, for hands that share no game
    earlier_moves: Mapping[int, bytes] | None = None  # of hands that have filled their ring
    tallies: np.ndarray | None = None
    episode_over: np.ndarray | None = None

    def rules_at(self, tables: np.ndarray, row: int) -> Rules:
        if self.hand_rules:
            return self.hand_rules[row]
        return self.levels[tables["level"][row]] if self.levels else _recorded_rules(tables[row])


def _recorded_rules(table: Table) -> Rules:
    """The rules as a record tells them. It undoes `rules_record`."""
    settings: dict[str, Any] = {name: int(table[name]) for name in SINGLE_RULES}
    if settings["showdown"] == WAIT:
        settings["showdown"] = SHOW_ALL
    for name in SINGLE_RULES:
        if choices := declared(Rules)[name].choices:
            settings[name] = choices[settings[name]]
    shape = VARIANTS[settings["variant"]]
    if not shape.has_blinds:
        settings["big_blind"] = 0
    stacks = tuple(table["episode_stack"][: settings["num_players"]].clip(1).tolist())
    caps = tuple(table["max_raises"][: len(shape.streets)].tolist())
    max_raises = None if caps == shape.max_raises else _one_if_alike(caps)
    return Rules(**settings, stack=_one_if_alike(stacks), max_raises=max_raises)


def _one_if_alike(numbers: tuple[int, ...]) -> int | tuple[int, ...]:
    return numbers[0] if len(set(numbers)) == 1 else numbers
