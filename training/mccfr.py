"""Monte Carlo CFR on heads-up push/fold, through `Hand.copy`, `Hand.resample` and `Hand.key`.

    python training/mccfr.py --iterations 100000 --stack-bb 10

It uses external sampling (Lanctot, Waugh, Zinkevich and Bowling, 2009) and prints how much a best
response wins before and after. Only `moves` and the measurement know that the game is push/fold. A game
that reaches the flop has too many keys for a table, and needs similar ones grouped.
"""

import argparse
import itertools
import random
from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from holdem_env import Hand, Rules, equity

REDEALS = 4  # of the hidden cards, for each hand that a learner is dealt
RANKS = "AKQJT98765432"
HOLES = list(itertools.combinations([rank + suit for rank in RANKS for suit in "shdc"], 2))


def moves(hand: Hand) -> list[str]:
    return ["fold", "all-in"]


def in_proportion(amounts: list[float]) -> list[float]:
    """Probabilities in proportion to the positive amounts, or equal if there are none."""
    positive = [max(amount, 0) for amount in amounts]
    total = sum(positive)
    return [amount / total if total else 1 / len(amounts) for amount in positive]


def after(hand: Hand, move: str) -> Hand:
    hand = hand.copy()
    hand.play(move)
    return hand


class Solver:
    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules, self.rng, self.iterations = rules, random.Random(seed), 0
        self.regrets: dict[Hashable, list[float]] = {}
        self.played: dict[Hashable, list[float]] = {}  # its average is what nears an equilibrium

    def iterate(self) -> None:
        self.iterations += 1
        hand = Hand(self.rules, seed=self.rng.getrandbits(64))
        for learner in range(self.rules.num_players):
            for _ in range(REDEALS):
                self.traverse(hand.resample(learner, seed=self.rng.getrandbits(64)), learner)

    def traverse(self, hand: Hand, learner: int) -> float:
        """The learner's value. It tries each of its own moves, and one of the opponent's."""
        if hand.is_over:
            return hand.payoffs[learner]
        key, options = hand.key(), moves(hand)
        regrets = self.regrets.setdefault(key, [0.0] * len(options))
        strategy = in_proportion(regrets)
        if hand.actor != learner:
            played = self.played.setdefault(key, [0.0] * len(options))
            for index, probability in enumerate(strategy):
                played[index] += self.iterations * probability  # Later strategies count for more.
            return self.traverse(after(hand, self.rng.choices(options, strategy)[0]), learner)

        values = [self.traverse(after(hand, move), learner) for move in options]
        mean = sum(probability * value for probability, value in zip(strategy, values, strict=True))
        for index, value in enumerate(values):
            regrets[index] += value - mean
        return mean

    def strategy(self, hand: Hand) -> dict[str, float]:
        options = moves(hand)
        played = self.played.get(hand.key(), [0.0] * len(options))
        return dict(zip(options, in_proportion(played), strict=True))


def all_in_chances(solver: Solver) -> tuple[np.ndarray, np.ndarray]:
    """For each of `HOLES`, how often the small blind pushes and how often the big blind calls."""
    pushes, calls = [], []
    for hole in map("".join, HOLES):
        pushes.append(solver.strategy(Hand(solver.rules, hole=[hole, None]))["all-in"])
        calls.append(solver.strategy(after(Hand(solver.rules, hole=[None, hole]), "all-in"))["all-in"])
    return np.array(pushes), np.array(calls)


def starting_hand(one: str, other: str) -> str:
    """Such as "QQ", "AKs" or "AKo"."""
    if one[0] == other[0]:
        return one[0] * 2
    return one[0] + other[0] + ("s" if one[1] == other[1] else "o")


def exploitability(pushes: np.ndarray, calls: np.ndarray, stack_bb: int) -> float:
    """What a best response wins in bb/100, over both seats. It tells hands apart only up to suits."""
    classes = defaultdict(list)
    for hole in HOLES:
        classes[starting_hand(*hole)].append(hole)
    holds = {card: np.array([card in hole for hole in HOLES]) for card in set(itertools.chain(*HOLES))}

    total = 0.0
    for as_small_blind, chances in ((True, calls), (False, pushes)):
        their_range = ",".join(f"{a}{b}:{chance:.3f}" for (a, b), chance in zip(HOLES, chances, strict=True))
        for seed, (name, holes) in enumerate(classes.items()):
            all_in = np.mean([chances[~holds[one] & ~holds[other]].mean() for one, other in holes])
            share = equity([name, their_range], exact=False, samples=5000, seed=seed)[0]
            showdown = stack_bb * (2 * share - 1)
            if as_small_blind:
                total += len(holes) * max(-0.5, (1 - all_in) * 1 + all_in * showdown)
            else:
                total += len(holes) * ((1 - all_in) * 0.5 + all_in * max(-1, showdown))
    return 100 * total / (2 * len(HOLES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--iterations", type=int, default=100_000)
    parser.add_argument("--stack-bb", type=int, default=10, help="each stack, in big blinds")
    parser.add_argument("--seed", type=int, default=0)
    settings = parser.parse_args()
    if settings.iterations < 0:
        parser.error(f"--iterations must be at least 0, not {settings.iterations}")
    if settings.stack_bb < 2:
        parser.error("--stack-bb must be at least 2, or the blinds leave nothing to decide")

    solver = Solver(Rules(stack=2 * settings.stack_bb, small_blind=1, big_blind=2), settings.seed)
    for target in (0, settings.iterations):
        while solver.iterations < target:
            solver.iterate()
        pushes, calls = all_in_chances(solver)
        print(
            f"{target:,} iterations: pushes {pushes.mean():.0%}, calls {calls.mean():.0%}, "
            f"exploitable for {exploitability(pushes, calls, settings.stack_bb):.1f} bb/100",
            flush=True,
        )


if __name__ == "__main__":
    main()
