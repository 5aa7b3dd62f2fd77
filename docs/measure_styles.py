"""Measures the tables of styles.md, and draws its picture. It takes about two minutes.

python docs/measure_styles.py MEMORY_0 NO_MEMORY_0 MEMORY_1 NO_MEMORY_1 ...

The arguments are weights from training/recurrent_ppo.py, two for each seed. Without any, it measures the
styles alone.
"""

import dataclasses
import sys
from pathlib import Path

import numpy as np

from holdem_env import Agent, Views, agents
from holdem_env.encoding import get_encoder
from holdem_env.evaluation import evaluate
from holdem_env.evaluation.stats.series_figure import draw
from holdem_env.support.figures import picture

ROOT = Path(__file__).parents[1]
STRENGTH = get_encoder("strength")
FIGURES = {
    "looseness": ["vpip"],
    "aggression": ["preflop_raise", "aggression"],
    "bluffs": ["weak_bets"],
    "stickiness": ["fold_to_continuation_bet", "went_to_showdown"],
}
SERIES, HANDS = 6000, 60


class Watched(Agent):
    """Notes how likely an agent is to bet first after the flop with a hand that 60% of holdings beat."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.weak_bets = agent, []

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        moves, probabilities = self.agent.policy(views)
        is_weak = STRENGTH.encode(views)[:, STRENGTH.slices["rank"].start] < 0.4
        may_bet = (views.street > 0) & (views.to_call == 0) & (views.max_raise_to > 0)
        self.weak_bets += (probabilities * (moves > 0)).sum(axis=1)[is_weak & may_bet].tolist()
        return moves, probabilities


def statistics(agent: Agent, opponent: str, hands: int, players: int = 2) -> dict:
    game = dict(hands=hands, num_players=players, seed=0, estimator="raw", details=True)
    return vars(evaluate([agent, opponent], **game).agents[0].statistics)


def measure_dials() -> None:
    for dial, names in FIGURES.items():
        watched = [Watched(agents.styled(**{dial: value})) for value in (0.1, 0.5, 0.9)]
        found = [statistics(one, "styled", 20_000) | {"weak_bets": np.mean(one.weak_bets)} for one in watched]
        for name in names:
            print(dial, name, *(f"{figures[name]:.0%}" for figures in found))


def measure_populations() -> None:
    for part in ("population", "held-out"):
        for players in (2, 6):
            vpips = [statistics(one, "tight-aggressive", 3000, players)["vpip"] for one in agents.load(part)]
            print(part, players, "players: VPIP", *(f"{v:.0%}" for v in np.percentile(vpips, (0, 50, 100))))
    for opponent in ("random", "always-call", "all-in", "loose-passive", "tight-aggressive"):
        for name in ("styled", "population"):
            result = evaluate([name, opponent], hands=100_000, seed=0, estimator="raw").agents[0]
            print(f"{name} against {opponent}: {result.bb_per_100:+.0f} ± {result.ci95:.0f}")


def measure_learners(files: list[str]) -> None:
    curves = []
    for number, file in enumerate(files):
        player = agents.load(f"{ROOT / 'training' / 'recurrent_ppo.py'}:Player", weights=file)
        game = dict(episode="series", max_hands=HANDS, estimator="all-in", seed=1000)
        result = evaluate([player, "held-out"], hands=SERIES * HANDS, **game)
        whole, rates = result.agents[0], result.by_hand_number.agents[0]
        name = f"{'no memory' if number % 2 else 'memory'}, seed {number // 2}"
        print(f"{name}: {whole.bb_per_100:+.1f} ± {whole.ci95:.1f}", rates, flush=True)
        curves.append(dataclasses.replace(rates, name=name))
    note = f"{SERIES:,} series each against held-out styles. Bands are 95% intervals over whole series."
    figure = draw(dataclasses.replace(result.by_hand_number, agents=curves), "big blinds", note)
    figure.axes[0].set_ylim(bottom=min(min(curve.bb_per_100) for curve in curves) - 30)
    (ROOT / "docs" / "images" / "adapting.png").write_bytes(picture(figure, "png"))


if __name__ == "__main__":
    measure_dials()
    measure_populations()
    if sys.argv[1:]:
        measure_learners(sys.argv[1:])
