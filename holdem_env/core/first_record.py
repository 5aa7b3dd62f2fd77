"""The table record of release 0.1, which its pickled hands and matches hold as bare bytes."""

import numpy as np

from holdem_env.core.table import MOVE, record_type


def _fields(names: str, *kind: object) -> list[tuple[object, ...]]:
    return [(name, *kind) for name in names.split()]


FIRST_RECORD = record_type(
    [
        *_fields("phase street actor to_call min_raise_to max_raise_to move_count", "i8"),
        ("raise_marks", "u8"),
        *_fields("players_in current_bet full_raise raises pot dead_money last_betting_street", "i8"),
        *_fields("num_players button small_blind_seat big_blind_seat small_blind big_blind", "i8"),
        *_fields("max_raises fixed_raise showdown", "i8"),
        ("seed", "u8"),
        *_fields("table_id hand_number episode_hands moved", "i8"),
        ("board", "i1", (5,)),
        ("hole", "i1", (10, 2)),
        *_fields("status shown muck_order", "i1", (10,)),
        *_fields("stack bet paid acted_at starting_stack episode_stack", "i8", (10,)),
        ("moves", MOVE, (64,)),
    ]
)
_KEPT_OTHERWISE = ("max_raises", "fixed_raise")  # Today's record has these from its rules.


def copy_first_record(stored: bytes, record: np.ndarray) -> None:
    """Overwrites the state of `record`, an array of one table to which the same rules have been applied."""
    old = np.frombuffer(stored, FIRST_RECORD)
    for name in FIRST_RECORD.names or ():
        if name not in _KEPT_OTHERWISE:
            record[name] = old[name]
    record["table_number"] = old["table_id"]
