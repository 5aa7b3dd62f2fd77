"""Follows AIVAT's imagined holdings through a hand: which to ask about, and what the answers make of them.

At each turn, the actor has `counts[turn]` holdings from `first[turn]` on. The first is the real one.
"""

import numpy as np

from holdem_env.core.moves import FOLD
from holdem_env.core.pots import board_cards
from holdem_env.core.table import board_size
from holdem_env.support.jit import kernel


@kernel
def list_possible(
    spots: np.ndarray,
    order: np.ndarray,
    first: np.ndarray,
    counts: np.ndarray,
    holdings: np.ndarray,
    turns: np.ndarray,
    asked: np.ndarray,
    hole: np.ndarray,
) -> int:
    """Lists the imagined holdings that the board and the moves so far allow, for the turns in `order`.

    Returns how many there are. The others are left with no chance of any move.
    """
    count = 0
    for turn in order:
        board = board_cards(spots[turn], board_size(spots[turn]))
        for index in range(first[turn] + 1, first[turn] + counts[turn]):
            holding = holdings[index]
            holding.folds = holding.plays = 0.0
            turns[count], asked[count] = turn, index
            hole[count, 0], hole[count, 1] = holding.hole[0], holding.hole[1]
            count += (holding.cards & board == 0) & (holding.reach > 0)
    return count


@kernel
def note_answers(
    moves: np.ndarray,
    probabilities: np.ndarray,
    rows: np.ndarray,
    turns: np.ndarray,
    chosen: np.ndarray,  # by turn
    asked: np.ndarray,
    holdings: np.ndarray,
) -> None:
    """Each holding that was `asked` about has one of the answers' `rows`, and one of the `turns`."""
    folds = plays = 0.0
    for i in range(len(asked)):
        if i == 0 or rows[i] != rows[i - 1] or turns[i] != turns[i - 1]:
            folds = plays = 0.0
            for column in range(moves.shape[1]):
                move, probability = moves[rows[i], column], probabilities[rows[i], column]
                folds += probability * (move == FOLD)
                plays += probability * (move == chosen[turns[i]])
        holdings[asked[i]].folds, holdings[asked[i]].plays = folds, plays


@kernel
def follow_moves(first: np.ndarray, counts: np.ndarray, holdings: np.ndarray) -> None:
    """Weights each holding by its chance of the move that was made."""
    for turn in range(len(counts)):
        for index in range(first[turn], first[turn] + counts[turn]):
            holdings[index].reach *= holdings[index].plays
