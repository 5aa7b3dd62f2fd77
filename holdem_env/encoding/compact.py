"""The "compact" encoding: 33 floats with perfect recall, for Kuhn and Leduc.

Between two players in a limit game, a round is an optional check and then some raises, so those tell it all.
"""

import numpy as np

from holdem_env.core import moves
from holdem_env.core.table import Table, board_size, move_at
from holdem_env.core.variants import VARIANTS
from holdem_env.encoding.scales import layout
from holdem_env.encoding.vector import own_cards
from holdem_env.support.errors import InputError
from holdem_env.support.instructions import lowest_bit, pick
from holdem_env.support.jit import inline_kernel, kernel

VERSION = 1
GAMES = ("leduc", "kuhn")
_DECK = VARIANTS["leduc"].deck
_ROUNDS, _MAX_RAISES = 2, 4
_ROUND_WIDTH = 1 + _MAX_RAISES
_DEEP = 32  # chips: more than any hand can take

SLICES = layout(
    spot=3, hole=len(_DECK), board=len(_DECK), moves=_ROUNDS * _ROUND_WIDTH, stacks=2, shown=len(_DECK)
)
_SPOT, _HOLE, _BOARD, _MOVES, _STACKS, _SHOWN = (part.start for part in SLICES.values())
SIZE = SLICES["shown"].stop
HIGH = np.ones(SIZE, np.float32)
_SLOTS = np.array([_DECK.index(card) if card in _DECK else 0 for card in range(64)], np.uint8)


def check_game(variant: str, most_raises: int) -> None:
    if variant not in GAMES:
        raise InputError(
            f"The encoding 'compact' is for kuhn and leduc, and has no meaning in {variant}. Use 'vector'."
        )
    if most_raises > _MAX_RAISES:
        raise InputError(
            f"The encoding 'compact' recalls {_MAX_RAISES} raises a round, and max_raises allows "
            f"{most_raises}. Use 'tokens', which holds every move."
        )


@inline_kernel
def _write_card(card: int, is_seen: bool, out: np.ndarray, at: int) -> None:
    out[np.uint64(at) + _SLOTS[card & 63]] = is_seen & (card >= 0)


@inline_kernel
def _write_moves(table: Table, out: np.ndarray) -> None:
    """Reads the rounds off the table's bits for raises, since a loop over the moves takes twice as long."""
    ones = first = 0  # A bit for each number that is 1, and the round's first move.
    for street in range(_ROUNDS):
        is_played = (first < table.move_count) & (street >= table.first_street)
        checks = int(is_played & (move_at(table, first).kind == moves.CHECK))
        raises = pick(is_played, min(lowest_bit(~(int(table.raise_marks) >> first + checks)), _MAX_RAISES), 0)
        ones |= (checks | (1 << raises) - 1 << 1) << _ROUND_WIDTH * street
        first += pick(is_played, checks + raises + 1, 0)
    for slot in range(_ROUNDS * _ROUND_WIDTH):
        out[_MOVES + slot] = ones >> slot & 1


@inline_kernel
def _write_compact(table: Table, observer: int, card: int, out: np.ndarray) -> None:
    for i in range(SIZE):
        out[i] = 0
    opponent = pick(observer == 0, 1, 0)
    out[_SPOT] = table.button == observer
    out[_SPOT + 1] = table.actor == observer
    out[_SPOT + 2] = table.players_in == 1
    _write_card(card, True, out, _HOLE)
    _write_card(table.board[0], board_size(table) > 0, out, _BOARD)
    _write_moves(table, out)
    out[_STACKS] = min(table.stack[observer], _DEEP) / _DEEP
    out[_STACKS + 1] = min(table.stack[opponent], _DEEP) / _DEEP
    _write_card(table.hole[opponent, 0], table.shown[opponent] != 0, out, _SHOWN)


@kernel
def write(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        _write_compact(table, seats[i], own_cards(table, seats[i], hole, i)[0], out[i])
