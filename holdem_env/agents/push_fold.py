"""The equilibrium of heads-up push/fold, solved for each table's stacks, blinds and antes."""

import functools
import warnings

import numpy as np

from holdem_env.agents.base import Agent, check_variant, check_views
from holdem_env.agents.styles import TightAggressive
from holdem_env.core.moves import CALL, FOLD, SHOW
from holdem_env.core.rules import Rules
from holdem_env.core.table import ACTIVE, NOT_ACTED, OUT, PREFLOP
from holdem_env.encoding.views import Views, seen_of
from holdem_env.ranges import matchups
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.support.errors import InputError

_TOLERANCE = 2e-5  # What best responses may gain in a hand, in big blinds, with stacks of up to 20.
_MOST_ROUNDS = 5000


class PushFoldNash(Agent):
    """Goes all-in or folds. Between the blinds, before the flop, nothing that only does the same beats it.

    Anywhere else in no-limit it warns once, and goes all-in wherever `tight-aggressive` would put in chips.
    """

    _warned = False

    def check_rules(self, rules: Rules) -> None:
        if rules.shape.is_limit:
            raise InputError(
                f"push-fold-nash has no meaning in {rules.variant}, where every bet has a fixed size and "
                "nobody can push all-in. Use another agent, such as 'tight-aggressive'."
            )

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        check_variant(self, "no-limit", views)
        goes = np.ones(len(views))
        solved, calling, stakes = _read_spots(views)
        starting_hands = matchups.STARTING_HAND[HOLDING_OF[tuple(views.hole[solved].T)]]
        if len(stakes):
            same = (stakes == stakes[0]).all()  # The usual case, which needs no sort.
            games, game = (stakes[:1], 0) if same else np.unique(stakes, axis=0, return_inverse=True)
            # Four digits tell ordinary stacks apart, and bound how many games a match has to solve.
            charts = np.array([solve(*(float(f"{part:.4g}") for part in parts)) for parts in games])
            goes[solved] = charts[np.ravel(game), calling.astype(int), starting_hands]

        to_call, most = views.to_call, views.max_raise_to
        unsolved = ~solved & ~views.at_showdown
        if unsolved.any():
            advice = TightAggressive().policy(views[unsolved])[0][:, 0]
            goes[unsolved] = (advice > 0) | ((advice == CALL) & (to_call[unsolved] > 0))
        if not self._warned and (unsolved.any() or ((views.status != OUT).sum(axis=1) > 2).any()):
            self._warned = True
            warnings.warn(
                "push-fold-nash is solved for two players who go all-in or fold before the flop. "
                "It plays legally here, but may play badly.",
                stacklevel=2,
            )
        stay = np.where(views.at_showdown, SHOW, np.where(most > 0, most, CALL))
        moves = np.column_stack([np.where(to_call > 0, FOLD, CALL), stay])
        return moves, np.column_stack([1 - goes, goes])


def _read_spots(views: Views) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which views are push/fold between the blinds; of those, which face the push, and what `solve` takes."""
    tables, rows, seats = seen_of(views)
    small, big = tables["small_blind_seat"][rows], tables["big_blind_seat"][rows]
    paid, bet, stack = (
        np.array([tables[name][rows, small], tables[name][rows, big]]) for name in ("paid", "bet", "stack")
    )
    pushing = (seats == small) & (tables["raises"][rows] == 0)
    calling = (seats == big) & (views.to_call > 0) & ((stack[0] == 0) | (views.to_call == stack[1]))
    status = tables["status"]
    solved = (
        (pushing | calling)
        & (views.street == PREFLOP)
        & (tables["acted_at"][rows, seats] == NOT_ACTED)
        & (tables["players_in"][rows] == 2)
        & (np.minimum(status[rows, small], status[rows, big]) >= ACTIVE)
    )
    matched = (paid + stack).min(axis=0)
    posted = np.minimum([paid[0] - bet[0] + np.minimum(bet[0], views.small_blind), paid[1]], matched)
    may_fold = (views.small_blind < views.big_blind) & (posted[0] < posted[1])
    stakes = np.array([*posted, views.pot - paid.sum(axis=0), matched]) / views.big_blind
    return solved, calling[solved], np.vstack([stakes, may_fold]).T[solved]


@functools.cache
def _starting_hands() -> tuple[np.ndarray, np.ndarray]:
    """(169, 169): the chance of each two starting hands, and that times the first one's share of the pot."""
    members = np.eye(len(matchups.TYPICAL))[matchups.STARTING_HAND]
    weights = members.sum(axis=0)[:, None] / matchups.compatible().sum()
    chances = matchups.compatible()[matchups.TYPICAL] @ members
    return weights * chances, weights * (matchups.pot_shares(matchups.TYPICAL) @ members)


@functools.lru_cache(maxsize=4096)
def solve(small: float, big: float, dead: float, matched: float, may_fold: float) -> np.ndarray:
    """(2, 169): how often each starting hand pushes, and calls.

    In big blinds: what each blind has posted, the other chips in the pot, and the most that both can pay.
    The method is predictive CFR+ (Farina, Kroer and Sandholm, 2021).
    """
    chances, shares = _starting_hands()
    steal = chances.sum(axis=1) * (small + big + dead)  # what a push gains on a fold if nobody calls
    called = shares * (2 * matched + dead) - chances * (matched + big + dead)  # and what a call changes

    def gains(side: int, plays: np.ndarray) -> np.ndarray:
        """What going all-in gains on folding, with each starting hand."""
        return -(plays[0] @ called) if side else steal + called @ plays[1]

    if not may_fold:
        pushes = np.ones((1, len(steal)))
        return np.vstack([pushes, gains(1, pushes) > 0])

    plays, mean = np.full((2, 2, len(steal)), 0.5)
    regrets = np.zeros((2, 2, len(steal)))  # by side, of folding and of going all-in
    for number in range(1, _MOST_ROUNDS):
        for side in range(2):
            latest = gains(side, plays) * (np.array([[0], [1]]) - plays[side])
            regrets[side] = np.maximum(regrets[side] + latest, 0)
            folds, goes = np.maximum(regrets[side] + latest, 0) + 1e-30
            plays[side] = goes / (folds + goes)
        mean += (plays - mean) * 4 / (number + 3)  # Later rounds count for more.
        if number % 10 == 0:
            # A hand that all but always makes one move should read as always making it.
            for blend in (mean, plays):
                chart = np.where(np.abs(blend - 0.5) > 0.49, blend.round(), blend)
                both = np.array([gains(0, chart), gains(1, chart)])
                if (np.maximum(both, 0) - both * chart).sum() < _TOLERANCE * max(matched / 20, 1):
                    return chart
    return mean
