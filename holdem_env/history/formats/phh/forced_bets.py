"""Forced bets and bet sizes as PHH lists them, which can be more varied than `Rules` allows."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.core.table import PREFLOP, STREETS
from holdem_env.history.formats.phh.variants import BET_FIELDS


@dataclasses.dataclass(frozen=True)
class RecordedRules(Rules):
    """The `Rules` nearest to a replayed hand's, with its true forced bets kept beside them for writing."""

    forced_bets: dict[str, Any] = dataclasses.field(
        default_factory=dict, init=False, repr=False, compare=False
    )


def forced_bets(hand: Hand, stacks: Sequence[int]) -> dict[str, Any]:
    """The PHH fields for a hand's antes, blinds and sizes. `stacks` runs clockwise from the button's left."""
    rules, table, players = hand.rules, hand.record[0], len(stacks)
    if isinstance(rules, RecordedRules) and rules.forced_bets:
        return rules.forced_bets
    # The table has the amounts of the hand's own level. Without blinds, its "big blind" is the ante.
    unit, ante, dead = int(table["big_blind"]), int(table["ante"]), 0
    antes, blinds = [ante] * players, [0] * players
    if table["first_street"] != PREFLOP:
        ante = _half_of_opening_pot(hand)
        antes = [ante] * players
    elif rules.shape.has_blinds:
        blinds = [int(table["small_blind"]), unit, int(table["straddle"]), *blinds][:players]
        # PHH takes an ante before the blind and we take this one after it, so what was paid is written.
        dead = max(0, min(int(table["big_blind_ante"]), stacks[0 if players == 2 else 1] - ante - unit))
        antes[1] += dead
    fields = {"ante_trimming_status": ante > 0 and not dead, "antes": antes, "blinds_or_straddles": blinds}
    fields |= zip(BET_FIELDS[rules.variant], (unit, unit * rules.shape.bet_sizes[-1]), strict=False)
    if dead and ante:
        fields["_trimmed_ante"] = ante  # PHH trims all antes or none.
    if table["first_street"] != PREFLOP:
        fields["_first_street"] = STREETS[table["first_street"]]
        if not rules.shape.has_blinds:
            fields["_game_ante"] = unit
    return fields


def _half_of_opening_pot(hand: Hand) -> int:
    """What each player had paid when a hand started in the middle."""
    moves = [move for move in hand.history if move.kind not in ("show", "muck")]
    # The total of whoever bet less holds no chips that were handed back.
    bets = [{move.street: move.amount for move in moves if move.seat == seat} for seat in (0, 1)]
    return min(hand.paid) - min(sum(by_street.values()) for by_street in bets)
