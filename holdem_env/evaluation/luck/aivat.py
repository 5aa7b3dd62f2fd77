"""AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling, 2018), with the value function of `checkdown`.

Imaginary observations are sampled. A seat's real cards are put among holdings drawn at random, and each is
weighted by the chance of the moves that the seat made. Nothing but those moves tells the real cards from
the rest, so the weighted mean is unbiased however few the holdings are. There are more in larger pots,
where the luck is. In a subgame they are drawn from the seat's range, and chosen cards are never imagined.
"""

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.moves import FOLD
from holdem_env.core.table import ACTIVE, shape_of, take_tables
from holdem_env.encoding.views import imagined, seen_of
from holdem_env.evaluation.arena.duplicate import Arena, PlayedTurns, Watcher
from holdem_env.evaluation.luck.checkdown import (
    HOLDING,
    SCRATCH,
    correct_deal,
    correct_turns,
    correct_uneven_deal,
    imagine_holdings,
)
from holdem_env.evaluation.luck.reach import follow_moves, list_possible, note_answers
from holdem_env.support.jit import kernel

_HOLDINGS_PER_BIG_BLIND = 1.5  # in the pot
_LARGEST_POT = 64  # In big blinds. A larger one gets no more holdings.
_SAMPLES_PER_HOLDING = 16
_MOST_BOARDS = 32  # for a turn without imagined cards
_MOVES_IMAGINED = 32  # A hand's later turns go without, so that memory is bounded.
_NO_HOLDINGS = np.zeros(0, HOLDING)


class Corrections(Watcher):
    """Chips to add to each hand's result: for the luck of the cards, and with `actions`, of the choices.

    `imagine`, from 0 to 1, scales the number of holdings that are imagined. The players' budgets of extra
    questions are spread over `hands`, if it is known how many the run has.
    """

    def __init__(self, arena: Arena, actions: bool, imagine: float, hands: int | None = None) -> None:
        self._hands, self._hands_done = hands, 0
        self.arena, self.actions, self.imagine = arena, actions, imagine
        self._chips = np.zeros((len(arena.records), arena.seats))
        self._scratch = np.zeros(1, SCRATCH)
        self._waiting: list[PlayedTurns] = []
        self._chosen_board = 0  # of the hands in play
        self._first = np.full(self._chips.shape, -1)
        self._shape, subgame = arena.game.rules.shape, arena.game.subgame
        self._ranges = np.zeros((0, 0))
        if subgame:
            self._ranges = np.cumsum([hands.weights for hands in subgame.live_ranges], axis=1)

    def dealt(self, rows: np.ndarray) -> None:
        arena, spot, self._chosen_board = self.arena, self.arena.spot, self.arena.chosen_board
        if arena.game.subgame or self._has_chosen_cards.any():
            deals = spot.games, *spot.cards, arena.groups_played + rows // arena.seats
            correct_uneven_deal(take_tables(arena.records, rows), rows, *deals, self._scratch, self._chips)
        else:
            correct_deal(arena.records, rows, self._scratch, self._chips)

    @property
    def _has_chosen_cards(self) -> np.ndarray:
        """By seat."""
        hole, _ = self.arena.spot.cards
        return (hole != UNKNOWN).any(axis=1)

    def watch(self, decisions: PlayedTurns) -> None:
        if self.imagine and decisions.numbers.min() < _MOVES_IMAGINED:
            self._waiting.append(decisions)
        elif np.count_nonzero(seen_of(decisions.views).tables["to_call"]):  # Other turns need no correction.
            self._correct(decisions, np.ones(len(decisions.rows), np.int64), _NO_HOLDINGS)

    def chips(self, rows: np.ndarray) -> np.ndarray:
        """The corrections of the hands that have just ended, of shape (rows, seats)."""
        if self._waiting:
            self._correct_with_imagined_cards(self._allowance(len(rows)))
        self._hands_done += len(rows)
        return self._chips[rows]

    def _correct(self, decisions: PlayedTurns, choices: np.ndarray, holdings: np.ndarray) -> None:
        spots, folded = seen_of(decisions.views).tables, decisions.chosen == FOLD
        folds = _chance_of(FOLD, decisions.moves, decisions.probabilities) if self.actions else folded * 1.0
        samples = np.empty(len(spots), np.int64)
        _count_samples(spots, choices, 8 if self.imagine else 1, samples)
        turns = spots, self.arena.records, decisions.rows, self.arena.deals, folded, folds, samples, choices
        correct_turns(*turns, self._first, holdings, self._chosen_board, self._scratch, self._chips)

    def _allowance(self, hands: int) -> int | None:
        """The extra questions that each of these hands may cost, or None for any number."""
        budgets = [player.questions for player in self.arena.players if player.known]
        left = [budget.most - budget.asked for budget in budgets if budget.most is not None]
        # A run of unknown length is taken to go on for four times as long as it has.
        to_come = self._hands - self._hands_done if self._hands else 4 * (self._hands_done + hands)
        return min(left) // max(to_come, hands) if left else None

    def _fit(self, waiting: list[PlayedTurns], choices: list[np.ndarray], allowance: int) -> None:
        """Lowers `choices` so that no hand costs more than `allowance`.

        A turn's number still depends only on what came before it. Leaving out the hands that turn out to be
        costly would bias the mean.
        """
        # By row and move: the holdings to ask about, with the real one. 0 where nobody is asked.
        asked = np.zeros((len(self._chips), _MOVES_IMAGINED), np.int64)
        for decisions, wanted in zip(waiting, choices, strict=True):
            asked[decisions.rows, np.minimum(decisions.numbers, _MOVES_IMAGINED - 1)] = decisions.player.known
            so_far = asked[decisions.rows]
            turns = np.count_nonzero(so_far, axis=1)
            most = 1 + (allowance - so_far.sum(axis=1) + turns) // np.maximum(turns, 1)
            # A deck of single cards is gone through whole, or not at all.
            wanted[:] = np.where(wanted <= most, wanted, 1 if self._shape.hole_cards == 1 else most)
            asked[decisions.rows] = np.maximum(so_far, wanted[:, None]) * (so_far > 0)

    def _correct_with_imagined_cards(self, allowance: int | None) -> None:
        arena, waiting, self._waiting = self.arena, self._waiting, []
        known = np.array([player.known for player in arena.players])[arena.seating] & ~self._has_chosen_cards
        choices = [self._choices(decisions) for decisions in waiting]
        if allowance is not None:
            self._fit(waiting, choices, allowance)
        # By turn, the most holdings of its actor that this turn or a later one will use.
        counts, needed = np.zeros(known.shape, np.int64), []
        for decisions, wanted in zip(waiting[::-1], choices[::-1], strict=True):
            rows, in_hand = decisions.rows, decisions.views.status >= ACTIVE
            is_imagined = in_hand & known[rows] & (wanted > 1)[:, None]
            counts[rows] = np.maximum(counts[rows], wanted[:, None] * is_imagined)
            needed.append(counts[rows, decisions.views.seat])
        self._first = np.where(counts > 0, counts.cumsum().reshape(counts.shape) - counts, -1)
        holdings = np.zeros(counts.sum(), HOLDING)
        imagine_holdings(arena.records, arena.deals, self._ranges, self._first, counts, holdings)

        for decisions, wanted, count in zip(waiting, choices, needed[::-1], strict=True):
            first = self._first[decisions.rows, decisions.views.seat]
            _ask(decisions, first, count, holdings)
            self._correct(decisions, wanted, holdings)
            follow_moves(first, count, holdings)

    def _choices(self, decisions: PlayedTurns) -> np.ndarray:
        """How many holdings each turn's correction uses. It depends on the betting before that turn alone."""
        spots = seen_of(decisions.views).tables
        pot = spots["pot"] / spots["big_blind"]
        wanted = np.ceil(np.minimum(pot, _LARGEST_POT) * _HOLDINGS_PER_BIG_BLIND * self.imagine).astype(
            np.int64
        )
        is_imagined = (spots["to_call"] > 0) & (decisions.numbers < _MOVES_IMAGINED)
        return np.where(is_imagined, len(self._shape.deck) if self._shape.hole_cards == 1 else wanted, 1)


@kernel
def _count_samples(spots: np.ndarray, choices: np.ndarray, least_boards: int, samples: np.ndarray) -> None:
    """Fills `samples`, as `correct_turns` takes them."""
    for i in range(len(spots)):
        spot = spots[i]
        if spot.to_call == 0:
            samples[i] = 0
        elif choices[i] > 1:
            samples[i] = choices[i] * _SAMPLES_PER_HOLDING
        elif spot.street == shape_of(spot).last_street:
            samples[i] = 1
        else:
            samples[i] = min(spot.pot // spot.big_blind + least_boards, _MOST_BOARDS)


def _ask(decisions: PlayedTurns, first: np.ndarray, counts: np.ndarray, holdings: np.ndarray) -> None:
    """Notes each holding's chances of a fold and of the move that was made."""
    player, spots, total = decisions.player, seen_of(decisions.views).tables, counts.sum()
    real = np.flatnonzero(counts)
    note_answers(
        decisions.moves, decisions.probabilities, real, real, decisions.chosen, first[real], holdings
    )
    # Turns in the same spot then fall into one batch, where a network answers each holding once.
    order = real[np.lexsort((spots["to_call"][real], spots["pot"][real]))]
    (turns, asked), hole = np.empty((2, total), np.int64), np.empty((total, 2), np.int8)
    count = list_possible(spots, order, first, counts, holdings, turns, asked, hole)
    for start in range(0, count, player.batch_size):
        part = slice(start, min(start + player.batch_size, count))
        if player.ignores_cards:  # Its answer for the real cards is that for any.
            player.questions.spend(part.stop - start)
            answers = decisions.moves, decisions.probabilities, turns[part]
        else:
            answers = player.imagine_shared(imagined(decisions.views, turns[part], hole[part]))
        note_answers(*answers, turns[part], decisions.chosen, asked[part], holdings)


def _chance_of(move: int, moves: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", moves == move, probabilities)
