"""Forced bets as PHH lists them, which can be more varied than `Rules` allows."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from holdem_env.core.rules import Rules


@dataclasses.dataclass(frozen=True)
class RecordedRules(Rules):
    """The `Rules` nearest to a replayed hand's, with its true forced bets kept beside them for writing."""

    forced_bets: dict[str, Any] = dataclasses.field(
        default_factory=dict, init=False, repr=False, compare=False
    )


def forced_bets(rules: Rules, stacks: Sequence[int]) -> dict[str, Any]:
    """The PHH fields for a hand's antes and blinds. `stacks` runs clockwise from the button's left."""
    if isinstance(rules, RecordedRules) and rules.forced_bets:
        return rules.forced_bets
    players = len(stacks)
    blinds = [rules.small_blind, rules.big_blind, rules.straddle, *[0] * players][:players]
    antes = [rules.ante] * players
    # PHH takes an ante before the blind and we take this one after it, so what was paid is written.
    left_for_ante = stacks[0 if players == 2 else 1] - rules.ante - rules.big_blind
    big_blind_ante = max(0, min(rules.big_blind_ante, left_for_ante))
    antes[1] += big_blind_ante
    fields = {
        "ante_trimming_status": rules.ante > 0 and big_blind_ante == 0,
        "antes": antes,
        "blinds_or_straddles": blinds,
        "min_bet": rules.big_blind,
    }
    if big_blind_ante and rules.ante:
        fields["_trimmed_ante"] = rules.ante  # PHH trims all antes or none.
    return fields
