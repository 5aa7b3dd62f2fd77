"""Continual re-solving: which plan answers a spot, and what each new plan takes over from the last."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import cachetools
import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.agents.dominated import drop_dominated
from holdem_env.agents.loading import load
from holdem_env.agents.search.spots import Endgame, EndgameSpot, LeadUp, can_search, spot_of
from holdem_env.agents.search.trees import MOST_MOVES, betting_tree
from holdem_env.agents.turns import ask
from holdem_env.core.rules import Rules
from holdem_env.core.table import RIVER, TURN
from holdem_env.encoding.views import Views, seen_of
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.solving.betting_tree import BettingTree, Line
from holdem_env.solving.resolving import Gadget, StreetPlan
from holdem_env.support.errors import InputError, quote, real_number

_ITERATIONS = {TURN: 120, RIVER: 250}  # at an effort of 1
_KEPT_BYTES = 2**28
# Shares of the opponent's range at the start of the endgame, which it may hold on any line.
_DOUBT = 0.05  # where a gadget lets it choose them
_STRAYS = 0.001  # in any case
# Of the range that the last plan gave the opponent, the share that cannot stay out at a gadget.
_TRUST_AFTER_DEAL, _TRUST_AFTER_BET = 1.0, 0.002


class _Place(NamedTuple):
    """Where a hand stands in a plan."""

    plan: StreetPlan
    line: Line

    def after(self, move: int) -> "_Place":
        return _Place(self.plan, self.line.children[self.line.moves.index(move)])


class Search(Agent):
    """Plays a blueprint up to the turn, and from there solves each street of no-limit when two are left.

    Its answer depends on the view alone, since its effort is counted in iterations and not by the clock.

    >>> from holdem_env import Hand
    >>> hand = Hand.from_street("river", pot=200, stack=900, board="KsTh7s4d2c", hole=[None, "9h3d"])
    >>> hand.play("raise 137")
    >>> Search("heads-up-v1").strategy(hand)["call"] < 0.01
    True

    Args:
        blueprint: Anything that `agents.load` takes, without memory. It makes each move that is not
            searched, and its play gives both ranges at the start of the search.
        effort: Multiplies the iterations of every solve, and so its time.
        safe: Whether to guard against the opponent's holding another range than the last solve gave it.

    Attributes:
        solves: How many trees this copy has solved. It keeps the latest 256 MB of them.

    Raises:
        InputError: An argument cannot be used.
    """

    def __init__(self, blueprint: Any = "heads-up", *, effort: float = 1.0, safe: bool = True) -> None:
        self._blueprint, self._effort = load(blueprint), real_number("effort", effort, 0.05, 1000)
        if self._blueprint.stateful:
            raise InputError(
                f"A blueprint is asked about cards that it does not hold, but {quote(self._blueprint.name)} "
                "has memory (stateful=True). Choose another, such as 'heads-up'."
            )
        if not isinstance(safe, bool):
            raise InputError(f"safe must be True or False, not {quote(safe)}.")
        self.name, self._safe, self.solves = f"{self._blueprint.name} with search", safe, 0
        self._kept = _new_cache()

    @property
    def blueprint(self) -> Agent:
        """The agent that plays before the search."""
        return self._blueprint

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": _new_cache(), "solves": 0}

    def check_rules(self, rules: Rules) -> None:
        """Refuses the games that the blueprint refuses.

        Args:
            rules: The table's settings.

        Raises:
            InputError: The blueprint is for another game.
        """
        self._blueprint.check_rules(rules)

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The solver's strategy where there is one, and elsewhere the blueprint's, without dominated folds.

        Args:
            views: The spots to answer.

        Returns:
            Moves and their probabilities, both of shape (views, k).

        Raises:
            InputError: `views` is not a `Views`.
            AgentError: The blueprint failed.
        """
        check_views(views)
        is_searched, (tables, rows, _) = can_search(views), seen_of(views)
        answer = None if is_searched.all() else ask(self._blueprint, views[~is_searched])
        width = answer.given.shape[1] if answer else 0
        moves = np.zeros((len(views), max(width, MOST_MOVES * is_searched.any(), 1)), np.int64)
        probabilities = np.zeros(moves.shape)
        if answer:
            moves[~is_searched, :width], probabilities[~is_searched, :width] = (
                answer.given,
                answer.probabilities,
            )

        searched, holdings = np.flatnonzero(is_searched), HOLDING_OF[tuple(views.hole.T)]
        searched = searched[rows[searched].argsort(kind="stable")]
        for group in np.split(searched, np.flatnonzero(np.diff(rows[searched], prepend=-1)))[1:]:
            table = tables[rows[group[0]]]
            plan, line = self._find(spot_of(table, views[group[:1]].rules))
            # The tree knows only the shorter stack.
            made = [table.max_raise_to if move == line.all_in else move for move in line.moves]
            moves[group, : len(made)] = made
            probabilities[group, : len(made)] = plan.strategy(line, holdings[group]).T
        return drop_dominated(views, moves, probabilities)

    def _find(self, spot: EndgameSpot) -> _Place:
        """Follows a spot's moves through the plans. Each deal and each move off the tree starts a new one."""
        lead_up, endgame = spot.lead_up, spot.lead_up.endgame
        guarded = spot.player if self._safe else None
        first = self._plan(lead_up, self._first_plan, lead_up)
        place = _Place(first, first.root)
        for number, moves in enumerate(spot.moves):
            cards, earlier = spot.cards if number else lead_up.cards, spot.moves[:number]
            key = lead_up, guarded, cards, earlier
            if earlier:
                endgame = endgame.after(max([0, *earlier[-1]]))
                plan = self._plan(key, self._next_plan, first, place, guarded, endgame, cards, ())
                place = _Place(plan, plan.root)
            for count, move in enumerate(moves, 1):
                if move in place.line.moves:
                    place = place.after(move)
                    continue
                # A bet of its own that it never makes, as when it advises a person, gave no values to keep.
                guard, made = None if place.line.player == guarded else guarded, moves[:count]
                plan = self._plan((key, made), self._next_plan, first, place, guard, endgame, cards, made)
                place = _Place(plan, plan.root).after(move) if guard is None else _Place(plan, plan.root)
        return place

    def _plan(self, key: Hashable, make: Callable[..., StreetPlan], *arguments: Any) -> StreetPlan:
        if (plan := self._kept.get(key)) is None:
            plan = self._kept[key] = make(*arguments)
            self.solves += 1
        return plan

    def _first_plan(self, lead_up: LeadUp) -> StreetPlan:
        return self._solve(betting_tree(lead_up.endgame, ()), lead_up.cards, lead_up.ranges(self._blueprint))

    def _next_plan(
        self,
        first: StreetPlan,
        place: _Place,
        guarded: int | None,
        endgame: Endgame,
        cards: tuple[int, ...],
        moves: tuple[int, ...],
    ) -> StreetPlan:
        """The plan for a new street, or for one whose last move so far is not among those at `place`.

        If a player is `guarded`, the plan starts after that move, and the other gets a gadget. Otherwise it
        starts before the move, which is one more choice there.
        """
        ranges, at_first = place.plan.ranges_at(place.line), first.ranges_at(first.root)
        if guarded is None:
            betting = betting_tree(endgame, moves[:-1], *moves[-1:])
            return self._solve(betting, cards, ranges + _STRAYS * at_first)
        other, trust = 1 - guarded, _TRUST_AFTER_BET if moves else _TRUST_AFTER_DEAL
        optional = (1 - trust) * ranges[other] + _DOUBT * at_first[other]
        ranges[other] = trust * ranges[other] + _STRAYS * _DOUBT * at_first[other]
        gadget = Gadget(other, optional, place.plan.best_values(place.line, other, cards))
        return self._solve(betting_tree(endgame, moves), cards, ranges, gadget)

    def _solve(
        self, betting: BettingTree, cards: tuple[int, ...], ranges: np.ndarray, gadget: Gadget | None = None
    ) -> StreetPlan:
        iterations = round(self._effort * _ITERATIONS[betting.streets[0]])
        return StreetPlan(betting, cards, ranges, iterations, gadget)


def _new_cache() -> "cachetools.LRUCache[Hashable, StreetPlan]":
    return cachetools.LRUCache(_KEPT_BYTES, getsizeof=_size_of)


def _size_of(plan: StreetPlan) -> int:
    return plan.nbytes
