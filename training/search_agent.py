"""An agent that searches, through `views.rules` and `views.sample_hand`. It needs no training.

    python training/search_agent.py --hands 2000 --opponent loose-passive

At each turn it works out what the others may hold from how they have played, deals such hands, tries each
move in all of them, and plays them out. It leaves its blueprint only for a move that clearly does better.
The script prints what it wins, beside what the blueprint alone wins on the same deals. It plays hands that
start with the blinds and have every seat dealt in.
"""

import argparse
import dataclasses

import numpy as np

from holdem_env import Agent, Hand, Tables, Views, agents
from holdem_env.evaluation import evaluate

BET_SIZES = (0.5, 1, 2)  # in pots
DOUBT = 0.02  # The chance that it gives to a move which its model would never make.
MARGIN = 1.0  # The standard errors by which a move must beat the blueprint's.


def candidates(view: Views) -> list[int]:
    """The moves to try: a call or check, a fold if anything is owed, and some raises."""
    to_call, low, high = view.to_call[0], view.min_raise_to[0], view.max_raise_to[0]
    raises = view.current_bet[0] + np.array(BET_SIZES) * (view.pot[0] + to_call)
    moves = [agents.CALL, agents.FOLD] if to_call else [agents.CALL]
    return moves + (sorted({*np.clip(raises, low, high).astype(int).tolist(), int(high)}) if high else [])


class SearchAgent(Agent):
    """Looks one move ahead. After it, `blueprint` plays its own seat and `model` plays the others."""

    def __init__(
        self,
        blueprint: str = "tight-aggressive",
        model: str = "tight-aggressive",
        deals: int = 48,
        seed: int = 0,
    ) -> None:
        self.blueprint, self.model, self.deals = agents.load(blueprint), agents.load(model), deals
        self.rng = np.random.default_rng(seed)

    def policy(self, views: Views) -> tuple[np.ndarray, None]:
        return np.array([self.search(views[index]) for index in range(len(views))]), None

    def search(self, view: Views) -> int:
        if view.at_showdown[0]:
            return agents.SHOW
        moves = [self.draw(self.blueprint, view)[0], *candidates(view)]
        ranges = self.read_ranges(view)
        hands = [view.sample_hand(0, self.rng, ranges) for _ in range(self.deals)]
        # Every move meets the same deals, so most of their luck cancels in the difference.
        won = self.play_out(view, hands * len(moves), np.repeat(moves, self.deals)).reshape(len(moves), -1)
        gains = won - won[0]
        return moves[np.argmax(gains.mean(axis=1) - MARGIN * gains.std(axis=1) / np.sqrt(self.deals))]

    def read_ranges(self, view: Views) -> dict[int, np.ndarray]:
        """By seat, a weight for each holding: how likely the model is to have played it in this way."""
        hand = view.sample_hand(0, self.rng)
        rules = dataclasses.replace(view.rules, stack=hand.starting_stacks)
        replay, ranges = Hand(rules, hand.button, seed=0, hole=hand.hole, board=hand.board), {}
        for move in hand.history:
            if move.seat != view.seat[0] and move.kind != "fold":
                (moves,), (chances,) = agents.range_policy(self.model, Views.of(replay))
                alike = moves > 0 if move.kind == "raise" else np.isin(moves, (agents.CALL, agents.CHECK))
                likelihood = np.clip(chances[alike].sum(axis=0), DOUBT, 1)
                ranges[move.seat] = ranges.get(move.seat, 1) * likelihood
            replay.play(move.amount if move.kind == "raise" else move.kind)
        return ranges

    def play_out(self, view: Views, hands: list[Hand], moves: np.ndarray) -> np.ndarray:
        """The big blinds that the seat wins in each hand, if it starts with that hand's move."""
        tables, seat = Tables(len(hands), rules=view.rules), view.seat[0]
        tables.reset(seed=0)
        tables.load(hands)
        won, is_open = np.zeros(len(hands)), np.ones(len(hands), bool)
        while True:
            turn = tables.play(moves)
            won += is_open * turn.rewards[:, seat]
            is_open &= ~turn.hand_over
            if not is_open.any():
                return won
            moves = np.full(len(hands), agents.FOLD)  # A table whose hand is over has dealt another.
            for agent, is_due in ((self.blueprint, turn.seat == seat), (self.model, turn.seat != seat)):
                if (rows := is_open & is_due).any():
                    moves[rows] = self.draw(agent, tables.views(rows))

    def draw(self, agent: Agent, views: Views) -> np.ndarray:
        """A move from the agent's policy for each view."""
        moves, chances = agent.policy(views)
        if chances is not None:
            running = chances.cumsum(axis=1)
            picks = (running > self.rng.random((len(views), 1)) * running[:, -1:]).argmax(axis=1)
            moves = moves[np.arange(len(views)), picks]
        return np.where(views.at_showdown, agents.SHOW, np.ravel(moves))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--opponent", default="loose-passive")
    parser.add_argument("--model", help="how it expects the opponent to play (default: as it really does)")
    parser.add_argument("--blueprint", default="tight-aggressive", help="the policy that it improves on")
    parser.add_argument("--deals", type=int, default=48, help="sampled at each turn")
    parser.add_argument("--hands", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    settings = parser.parse_args()
    for flag, least in (("deals", 2), ("hands", 60), ("seed", 0)):
        if getattr(settings, flag) < least:
            parser.error(f"--{flag} must be at least {least}, not {getattr(settings, flag)}")

    searcher = SearchAgent(
        settings.blueprint, settings.model or settings.opponent, settings.deals, settings.seed
    )
    for label, agent in (("without search", settings.blueprint), ("with search", searcher)):
        players = [agent, settings.opponent]
        result = evaluate(players, hands=settings.hands, seed=settings.seed, progress=True).agents[0]
        print(f"{label}, against {settings.opponent}: {result.bb_per_100:+.0f} ± {result.ci95:.0f} bb/100")


if __name__ == "__main__":
    main()
