"""Takes luck out of hands that were dealt elsewhere, as far as their cards are known.

A correction has the mean 0 only if nothing that it measures decides whether it is made. So a hand without the
cards that an estimator needs gets None from it, and then that estimator is not used for any hand of the run.
"""

from collections.abc import Mapping

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.table import MAX_SEATS, TABLE
from holdem_env.evaluation.luck.checkdown import HOLDING, SCRATCH, correct_deal, correct_turns
from holdem_env.ranges.all_in import expected_payoffs

_BOARDS = 256  # for each turn or all-in


def all_in_correction(hand: Hand, seat: int, rng: np.random.Generator) -> float | None:
    """The chips to add to a seat's result for the luck of an all-in's run-out."""
    if hand.record["last_betting_street"].item() == hand.record["street"].item():
        return 0.0
    if "folded" in hand.status:  # This was settled before the run-out, and the folded cards were not in it.
        return 0.0
    if _lacks_hole_cards(hand) or "?" in hand.board:
        return None
    record, expected = hand.copy().record, np.zeros((1, MAX_SEATS))
    record["seed"] = rng.integers(2**63)
    expected_payoffs(record, expected, _BOARDS)
    return expected[0, seat] - hand.payoffs[seat]


def aivat_light_correction(
    hand: Hand, seat: int, fold_chances: Mapping[int, float], rng: np.random.Generator
) -> float | None:
    """The same for the luck of every card, and of the folds whose chance is given by the move's number."""
    if _lacks_hole_cards(hand) or "?" in hand.board:
        return None
    # The board that never came is dealt here. It is as good as the real one, since no move depended on it.
    again = Hand(hand.rules, hand.button, int(rng.integers(2**63)), hand.hole, hand.board)
    chips, scratch = np.zeros((1, hand.rules.num_players)), np.zeros(1, SCRATCH)
    first_row = np.zeros(1, np.int64)
    correct_deal(again.record, first_row, scratch, chips)
    history, before = hand.history, bytearray()
    for move in history:
        before += again.record.tobytes()
        again.play(str(move))
    spots, rows = np.frombuffer(before, TABLE), np.zeros(len(history), np.int64)
    folded = np.array([move.kind == "fold" for move in history])
    folds = np.array([fold_chances.get(number, did) for number, did in enumerate(folded)], np.float64)
    turns = spots, again.record, rows, first_row, folded, folds, _BOARDS * (spots["to_call"] > 0), rows + 1
    correct_turns(*turns, np.full(chips.shape, -1), np.zeros(0, HOLDING), 0, scratch, chips)
    return chips[0, seat]


def _lacks_hole_cards(hand: Hand) -> bool:
    return any("?" in str(hole) for hole in hand.hole)
