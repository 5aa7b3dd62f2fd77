"""Small agents whose play is known."""

import signal

import numpy as np

from holdem_env.agents import CALL, FOLD, Agent

LOPSIDED = dict(
    board="KsTh7s4d", pot=200, stack=200, ranges=["AA,KK:0.5,AQs,98s:0.2,33", "AK:0.1,A5s,QJ,65s,22"]
)


class Pusher(Agent):
    """Goes all-in with a chance that rises with its cards, and otherwise folds."""

    def __init__(self, power):
        self.power = power

    def policy(self, views):
        stays = ((views.hole // 4).sum(axis=1) / 24) ** self.power
        push = np.where(views.max_raise_to > 0, views.max_raise_to, CALL)
        return np.stack([np.full(len(views), FOLD), push], axis=1), np.stack([1 - stays, stays], axis=1)


class Bettor(Agent):
    """Folds, calls and raises on every street, with chances that give its cards away."""

    def policy(self, views):
        ranks = views.hole // 4
        paired = (ranks[:, :, None] == views.board[:, None] // 4).any(axis=(1, 2))
        strength = np.where(paired, 0.95, 0.05 + ranks.max(axis=1) / 20)
        folds, raises = (1 - strength) * (views.to_call > 0) / 2, strength**2 / 2
        amount = np.clip(views.current_bet + views.pot // 2, views.min_raise_to, views.max_raise_to)
        moves = np.full(len(views), FOLD), np.full(len(views), CALL), np.where(amount > 0, amount, CALL)
        return np.stack(moves, axis=1), np.stack([folds, 1 - folds - raises, raises], axis=1)


class Telling(Agent):
    """For Kuhn and Leduc. Each card has its own chances, and a pair has others."""

    def policy(self, views):
        rank = views.hole[:, 0] // 4
        strength = np.where(rank == views.board[:, 0] // 4, 0.95, 0.15 + 0.3 * (rank - 9))
        folds, raises = (1 - strength) * (views.to_call > 0) * 0.8, strength * 0.7
        amount = np.where(views.max_raise_to > 0, views.max_raise_to, CALL)
        moves = np.stack([np.full(len(views), FOLD), np.full(len(views), CALL), amount], axis=1)
        return moves, np.stack([folds, 1 - folds - raises, raises], axis=1)


class Secretive(Agent):
    """Draws another agent's moves itself, and gives no probabilities."""

    def __init__(self, agent, stateful=False):
        self.agent, self.stateful, self.rng, self.asked = agent, stateful, np.random.default_rng(0), 0

    def policy(self, views):
        self.asked += len(views)
        moves, chances = self.agent.policy(views)
        picks = (chances.cumsum(axis=1)[:, :-1] < self.rng.random((len(views), 1))).sum(axis=1)
        return moves[np.arange(len(views)), picks], None


class Diarist(Agent):
    """Has memory, always calls, and keeps every batch of views."""

    stateful = True

    def __init__(self):
        self.seen = []

    def policy(self, views):
        self.seen.append(views)
        return np.full((len(views), 1), CALL), np.ones((len(views), 1))


class Fixed(Agent):
    def __init__(self, move=CALL, name="fixed", fails_after=np.inf, failure=KeyboardInterrupt):
        self.move, self.name, self.left, self.failure = move, name, fails_after, failure

    def policy(self, views):
        self.left -= len(views)
        if self.left < 0:
            raise self.failure("out of ideas")
        return np.full(len(views), self.move), None


def ctrl_c_in_numba(message):
    """What a Ctrl-C becomes when it lands in Numba's dispatcher."""
    error = SystemError(message)
    error.__cause__ = KeyboardInterrupt()
    return error


def tiring():
    return Fixed(name="tiring", fails_after=3000)


def terminated():
    """Sends its own process SIGTERM after 3,000 turns."""
    return Fixed(name="terminated", fails_after=3000, failure=lambda _: signal.raise_signal(signal.SIGTERM))


def terminated_in_lbr():
    class Terminated(Fixed):
        def policy(self, views):
            if views.table_id[0] >= 100:
                signal.raise_signal(signal.SIGTERM)
            return super().policy(views)

    return Terminated(FOLD)


def overbettor():
    return Fixed(10**9, "overbettor")


def formula():
    return Fixed(name="=cmd()\x1b[2J[bold]")


class Wrapped(Agent):
    """Hides that an agent sees only an encoding, so that every holding and board is asked about."""

    def __init__(self, agent):
        self.agent = agent

    def policy(self, views):
        return self.agent.policy(views)


def agent_that(policy, **attributes):
    return type("Odd", (Agent,), {"policy": lambda _, views: policy(views), **attributes})()


RNG = np.random.default_rng(0)
REMEMBERS = agent_that(None, stateful=True)
SAMPLES = agent_that(lambda views: (RNG.choice([CALL, FOLD], len(views)), None))
