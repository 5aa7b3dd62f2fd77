"""Other poker engines under random legal play, as workloads for `harness.rates` that count decisions.

Each decision fetches the observation and the legal actions, where the engine has them. Dealing and resets
take time and count for nothing. Stacks are 50 big blinds, as in this package's default game.
"""

import functools
import importlib
import os
import random
import warnings
from collections.abc import Callable
from typing import Any

Workload = Callable[[], float]
HANDS = 50  # in a burst


@functools.cache
def _legal(mask: bytes) -> tuple[int, ...]:
    return tuple(action for action, is_open in enumerate(mask) if is_open)


def aec_play(env: Any) -> Workload:
    """PettingZoo's usual loop, for any AEC environment. Forced and dead agents' steps do not count."""
    env.reset(seed=0)
    uniform = random.Random(0).random

    def workload() -> int:
        decisions = 0
        for _ in range(HANDS):
            env.reset()
            for _ in env.agent_iter():
                observation, _, terminated, truncated, info = env.last()
                if terminated or truncated:
                    env.step(None)
                    continue
                # `Discrete.sample(mask)` would take longer than the step that is being timed.
                legal = _legal(observation["action_mask"].tobytes())
                decisions += not info.get("forced")
                env.step(legal[int(uniform() * len(legal))])
        return decisions

    return workload


def gymnasium_play(env: Any) -> Workload:
    """Gymnasium's usual loop, which counts the learner's steps. Forced ones do not count."""
    env.reset(seed=0)
    uniform = random.Random(0).random

    def workload() -> int:
        steps = 0
        for _ in range(HANDS):
            (_, info), is_over = env.reset(), False
            while not is_over:
                legal = _legal(info["action_mask"].tobytes())
                steps += not info["forced"]
                _, _, terminated, truncated, info = env.step(legal[int(uniform() * len(legal))])
                is_over = terminated or truncated
        return steps

    return workload


def pettingzoo_env(name: str = "texas_holdem_no_limit", **settings: Any) -> Any:
    """One of PettingZoo's poker games, as it hands them out."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    with warnings.catch_warnings(action="ignore"):
        return importlib.import_module(f"pettingzoo.classic.rlcard_envs.{name}").env(**settings)


def pettingzoo(num_players: int) -> Workload:
    return aec_play(pettingzoo_env(num_players=num_players))


def openspiel_game(num_players: int) -> Any:
    """`universal_poker` with fold, call, half pot, pot and all-in."""
    import pyspiel

    heads_up = num_players == 2
    return pyspiel.load_game(
        "universal_poker",
        {
            "betting": "nolimit",
            "bettingAbstraction": "fchpa",
            "numPlayers": num_players,
            "numRounds": 4,
            "blind": "20 10" if heads_up else "10 20" + " 0" * (num_players - 2),
            "firstPlayer": "2 1 1 1" if heads_up else "3 1 1 1",
            "numSuits": 4,
            "numRanks": 13,
            "numHoleCards": 2,
            "numBoardCards": "0 3 1 1",
            "stack": " ".join(["1000"] * num_players),
        },
    )


def openspiel(num_players: int) -> Workload:
    return openspiel_play(openspiel_game(num_players))


def openspiel_play(game: Any) -> Workload:
    uniform = random.Random(0).random

    def workload() -> int:
        decisions = 0
        for _ in range(HANDS):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    legal = state.legal_actions()  # The cards left, which are equally likely.
                else:
                    state.observation_tensor()
                    legal = _legal(bytes(state.legal_actions_mask()))
                    decisions += 1
                state.apply_action(legal[int(uniform() * len(legal))])
            state.returns()
        return decisions

    return workload


def rlcard(num_players: int) -> Workload:
    import rlcard

    env = rlcard.make("no-limit-holdem", {"seed": 0, "game_num_players": num_players})
    choice = random.Random(0).choice

    def workload() -> int:
        decisions = 0
        for _ in range(HANDS):
            state, _ = env.reset()
            while not env.is_over():
                state, _ = env.step(choice(list(state["legal_actions"])))
                decisions += 1
            env.get_payoffs()
        return decisions

    return workload


def pokerkit(num_players: int) -> Workload:
    """Folds, calls, or makes the smallest or the largest raise. PokerKit has no observation to fetch."""
    from pokerkit import Automation, Mode, NoLimitTexasHoldem

    game = NoLimitTexasHoldem(tuple(Automation), True, 0, (10, 20), 20, mode=Mode.TOURNAMENT)
    choice = random.Random(0).choice

    def workload() -> int:
        decisions = 0
        for _ in range(HANDS // 5):
            state = game(1000, num_players)
            while state.status:
                moves = [state.check_or_call]
                if state.checking_or_calling_amount:
                    moves.append(state.fold)
                if (smallest := state.min_completion_betting_or_raising_to_amount) is not None:
                    amounts = {smallest, state.max_completion_betting_or_raising_to_amount}
                    moves += [functools.partial(state.complete_bet_or_raise_to, to) for to in amounts]
                choice(moves)()
                decisions += 1
        return decisions

    return workload
