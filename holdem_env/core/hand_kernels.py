"""The compiled entries through which `Hand` calls the rules. Each takes an array of one table."""

import numpy as np

from holdem_env.core import moves, pots
from holdem_env.core.betting import default_move, legal_move, play
from holdem_env.core.dealer import apply_rules, post_blinds, start_on_street
from holdem_env.core.deck import CARDS, deal_cards, place_cards, table_stream
from holdem_env.core.soundness import is_sound
from holdem_env.core.table import OVER, ring_is_full
from holdem_env.support.jit import kernel

REFUSED, PLAYED, FILLED_RING = range(3)  # What became of a move.


@kernel
def redeal(tables: np.ndarray, hole: np.ndarray, board: np.ndarray) -> None:
    deal_cards(tables[0], table_stream(tables[0], CARDS))
    place_cards(tables[0], hole, board)


@kernel
def sit_down(tables: np.ndarray, rules: np.ndarray, hole: np.ndarray, board: np.ndarray) -> None:
    apply_rules(tables[0], rules[0])
    redeal(tables, hole, board)


@kernel
def open_with_blinds(tables: np.ndarray, rules: np.ndarray) -> None:
    post_blinds(tables[0], rules[0])


@kernel
def open_on_street(tables: np.ndarray, street: int, pot: int) -> None:
    start_on_street(tables[0], street, pot)


@kernel
def plain_form(tables: np.ndarray, move: int) -> int:
    return legal_move(tables[0], move)


@kernel
def move_by_default(tables: np.ndarray) -> int:
    return default_move(tables[0])


@kernel
def try_move(tables: np.ndarray, move: int) -> int:
    move = legal_move(tables[0], move) if is_sound(tables[0]) else moves.NO_MOVE
    if move == moves.NO_MOVE:
        return REFUSED
    play(tables[0], move)
    return FILLED_RING if ring_is_full(tables[0]) else PLAYED


@kernel
def list_pots(tables: np.ndarray, rows: np.ndarray) -> int:
    """Writes each pot's chips, cap and winners to `rows`, and returns how many pots there are."""
    table = tables[0]
    cap, listed, count = pots.BELOW_ALL_POTS, 0, 0
    while listed < table.pot:
        cap = pots.next_cap(table, cap)
        rows[count, 0] = pots.chips_up_to(table, cap) - listed
        rows[count, 1] = cap
        rows[count, 2] = pots.pot_winners(table, cap) if table.phase == OVER else 0
        listed += rows[count, 0]
        count += 1
    return count
