"""A tournament as the kernels read it, and the rise of its blinds."""

import numpy as np

from holdem_env.core.dealer import apply_settings, rules_record
from holdem_env.core.rules import Rules
from holdem_env.core.table import MAX_SEATS, NO_PLACE, RULES, Record, Table, record_type
from holdem_env.core.tournament import DEFAULT_HANDS_PER_LEVEL, MAX_LEVELS, Tournament
from holdem_env.support.jit import inner_kernel

TOURNAMENT = record_type(
    [
        ("last_level", "i8"),
        ("hands_per_level", "i8"),
        ("payouts", "f8", (MAX_SEATS,)),  # by place, and 0 where none is paid
        ("levels", RULES, (MAX_LEVELS,)),
    ]
)


def tournament_record(tournament: Tournament, rules: Rules) -> np.ndarray:
    """An array of one `TOURNAMENT` record."""
    levels, payouts = tournament.levels(rules), tournament.payouts or ()
    record = np.zeros(1, TOURNAMENT)
    record["last_level"] = len(levels) - 1
    record["hands_per_level"] = tournament.hands_per_level or DEFAULT_HANDS_PER_LEVEL
    record["payouts"][0, : len(payouts)] = payouts
    record["levels"][0, : len(levels)] = np.concatenate([rules_record(level) for level in levels])
    return record


@inner_kernel
def enter_level(table: Table, tournament: Record) -> None:
    """Sets a table to the level of its next hand, by `episode_hands`. The first hand also clears the places.

    The hand then starts with `post_blinds(table, tournament.levels[table.level])`.
    """
    level, played = divmod(table.episode_hands, tournament.hands_per_level)
    table.level = min(level, tournament.last_level)
    table.hands_to_next_level = tournament.hands_per_level - played if level < tournament.last_level else 0
    apply_settings(table, tournament.levels[table.level])
    if table.episode_hands == 0:
        for seat in range(table.num_players):
            table.place[seat] = NO_PLACE
