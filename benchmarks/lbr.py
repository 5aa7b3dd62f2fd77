"""Local best response against a trained agent: where its time goes, what it asks, and its memory."""

import time
import tracemalloc

import numpy as np

from benchmarks.harness import Row
from holdem_env import Agent, Tables, Views, agents
from holdem_env.evaluation import local_best_response
from holdem_env.evaluation.exploiters.lbr.hands import seat_of

HANDS = 400


class Watched(Agent):
    """Times an agent, and keeps the views that it was asked about."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.seconds = agent, 0.0
        self.asked: list[Views] = []

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray | None]:
        start = time.process_time()
        answer = self.agent.policy(views)
        self.seconds += time.process_time() - start
        self.asked.append(views)
        return answer


def _possible(views: Views, deals: Tables) -> int:
    """How many of the holdings use no card of the board or of the exploiter's."""
    number = int(views.table_id[0])
    seen = [*views[0].board[0], *deals.views(number, seat_of(number)).hole[0]]
    return int((~np.isin(views.hole, seen).any(axis=1)).sum())


def _peak_megabytes(hands: int) -> float:
    tracemalloc.start()
    local_best_response("tight-aggressive", hands=hands, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(source: str = "heads-up-v1") -> list[Row]:
    agent, deals, rows = agents.load(source), Tables(HANDS), []
    local_best_response(agent, hands=60, seed=1, from_street="river")
    deals.reset(seed=0)
    asked: list[Views] = []
    for street in ("preflop", "turn"):
        watched, start = Watched(agent), time.process_time()
        local_best_response(watched, hands=HANDS, seed=0, from_street=street)
        ms = 1000 * watched.seconds / HANDS, 1000 * (time.process_time() - start) / HANDS
        rows.append(Row(f"LBR, {street} on: in the agent", "in all", "ms/hand", *ms, at_least=0.5))
        asked += watched.asked
    possible, total = sum(_possible(views, deals) for views in asked), sum(map(len, asked))
    rows.append(
        Row("LBR: holdings that were possible", "asked about", "holdings", possible, total, at_least=1)
    )
    _peak_megabytes(60)
    peaks = _peak_megabytes(10 * HANDS), _peak_megabytes(HANDS)
    # The peak is that of the fullest block, about 1 MB, and more blocks hold a fuller one.
    return [
        *rows,
        Row("LBR: peak memory at ten times the hands", f"{HANDS} hands", "MB", *peaks, at_most=1.5),
    ]
