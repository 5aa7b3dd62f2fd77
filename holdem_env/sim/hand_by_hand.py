"""Seats agents at hands that somebody else deals, one `Hand` at a time."""

from collections.abc import Mapping

import numpy as np

from holdem_env.agents.base import Agent, strategy_at
from holdem_env.agents.turns import draw_move, tell
from holdem_env.core.hand import Hand
from holdem_env.core.places import award_places
from holdem_env.core.table import MAX_SEATS, OUT
from holdem_env.encoding.context import Context, new_tallies
from holdem_env.encoding.views import Views, copy_views, seen_of
from holdem_env.sim.game import Game
from holdem_env.sim.tallies import tally_hand
from holdem_env.support.jit import kernel

_FIRST_ROW = np.zeros(1, np.int64)
_SEATS = list(np.arange(MAX_SEATS)[:, None])


class HandByHand:
    """The agents, by seat, of one match or series. They get the views that a `Seating` would give them."""

    def __init__(self, game: Game, agents: Mapping[int, Agent]) -> None:
        self._game, self._agents, self._tallies = game, agents, new_tallies(1)
        # Counted here, since a hand that was dealt elsewhere takes itself for the first.
        self._hands = self._moved = 0

    def choose_move(self, hand: Hand, rng: np.random.Generator) -> str:
        """The move of the agent that is due."""
        assert hand.actor is not None
        return draw_move(strategy_at(self._agents[hand.actor], hand, self.view(hand, hand.actor)), rng)

    def end_hand(self, hand: Hand, is_last: bool = False) -> None:
        """Call once for each hand that is over. `is_last` says that no more are allowed."""
        hand, is_match = hand.copy(), self._game.episode == "match"
        hand.record["episode_hands"] = self._hands
        self._tallies = self._tallies.copy()  # The views so far share the old ones.
        _settle(hand.record, self._tallies, is_match, is_last)
        for seat, agent in self._agents.items():
            if agent._hears_ends() and hand.record["status"][0, seat] != OUT:
                is_over = is_last or (is_match and hand.record["place"][0, seat] > 0)
                tell(agent, self.view(hand, seat, is_over))
        self._hands, self._moved = self._hands + 1, self._moved | hand.record["moved"].item()

    def view(self, hand: Hand, seat: int, episode_over: bool = False) -> Views:
        """What a seat sees, with the tallies of the hands before."""
        game = self._game.context
        context = Context(
            game.levels,
            game.payouts,
            game.ranges,
            hand_rules=(hand.rules,),
            earlier_moves={0: hand._earlier},
            tallies=self._tallies,
            episode_over=np.ones(1, bool) if episode_over else None,
        )
        # `own_view` would check every argument again, at a cost that a fast dealer would notice.
        view = copy_views(hand._checked_record(), _FIRST_ROW, _SEATS[seat], context)
        _place_in_episode(seen_of(view).tables, seat, self._hands, self._moved)
        return view


@kernel
def _place_in_episode(tables: np.ndarray, seat: int, hands: int, moved: int) -> None:
    table = tables[0]
    table.table_id = table.table_id * MAX_SEATS + seat
    table.episode_hands = hands
    table.moved |= moved


@kernel
def _settle(tables: np.ndarray, tallies: np.ndarray, is_match: bool, is_last: bool) -> None:
    tally_hand(tables[0], tallies[0])
    if is_match:
        award_places(tables[0], is_last)
