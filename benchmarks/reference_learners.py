"""Deep CFR and NFSP on Leduc, against OpenSpiel's PyTorch ones with the settings of its own examples.

Times are CPU seconds on one thread, without start-up or measuring. OpenSpiel's Deep CFR fits its average
policy once at the end, and that is not counted against it. Exploitability is exact, in chips a hand.
"""

import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
import torch
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import exploitability
from open_spiel.python.pytorch import deep_cfr, nfsp

from benchmarks.harness import Row
from holdem_env.evaluation import exact_exploitability
from holdem_env.learning import load_recipe
from holdem_env.learning.ranks import ALONE
from holdem_env.learning.trainer import new_learner

SECONDS = 120.0
LEDUC = pyspiel.load_game("leduc_poker")


def _repeat(work: Callable[[float], object], seconds: float) -> float:
    """Calls `work` with the share of the time that has gone, until all has. Returns the time taken."""
    start = time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        work(elapsed / seconds)
    return elapsed


def _exploitability(probabilities: Callable[[Any], dict[int, float]]) -> float:
    return exploitability.exploitability(LEDUC, policy.tabular_policy_from_callable(LEDUC, probabilities))


def their_deep_cfr(seconds: float) -> tuple[float, float]:
    """The exploitability, and the time taken."""
    np.random.seed(0)
    solver = deep_cfr.DeepCFRSolver(
        LEDUC,
        policy_network_layers=(64,),
        advantage_network_layers=(64,),
        num_iterations=1,
        num_traversals=375,
        learning_rate=1e-3,
        batch_size_advantage=256,
        batch_size_strategy=256,
        memory_capacity=100_000,
        policy_network_train_steps=1,
        advantage_network_train_steps=375,
    )
    taken = _repeat(lambda _: solver.solve(), seconds)
    solver._num_iterations, solver._policy_network_train_steps = 0, 2500
    solver.solve()

    def probabilities(state: Any) -> dict[int, float]:
        shares = solver.action_probabilities(state)  # Its softmax leaves a little on illegal actions.
        return {action: share / sum(shares.values()) for action, share in shares.items()}

    return _exploitability(probabilities), taken


def their_nfsp(seconds: float) -> tuple[float, float]:
    """The exploitability, and the time taken."""
    environment = rl_environment.Environment(LEDUC)
    environment.seed(0)
    players = [
        nfsp.NFSP(
            seat,
            LEDUC.information_state_tensor_size(),
            LEDUC.num_distinct_actions(),
            [128],
            reservoir_buffer_capacity=2_000_000,
            anticipatory_param=0.1,
            replay_buffer_capacity=200_000,
            update_target_network_every=19_200,
            discount_factor=1.0,
            epsilon_decay_duration=20_000_000,
            epsilon_start=0.06,
            epsilon_end=0.001,
        )
        for seat in range(2)
    ]

    def play_hand(_: float) -> None:
        step = environment.reset()
        while not step.last():
            step = environment.step([players[step.observations["current_player"]].step(step).action])
        for player in players:
            player.step(step)

    def probabilities(state: Any) -> dict[int, float]:
        seat, legal = state.current_player(), state.legal_actions()
        seen = {"info_state": {seat: state.information_state_tensor()}, "legal_actions": {seat: legal}}
        step = rl_environment.TimeStep(seen | {"current_player": seat}, None, None, None)
        with players[seat].temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            shares = players[seat].step(step, is_evaluation=True).probs
        return {action: shares[action] for action in legal}

    taken = _repeat(play_hand, seconds)
    return _exploitability(probabilities), taken


def ours(algorithm: str, seconds: float, seed: int = 0) -> tuple[float, float]:
    """The exploitability after a run of the recipe that is planned for so long, and the time taken."""
    recipe = load_recipe("leduc", algorithm=algorithm, seed=seed)
    new_learner(recipe, None, ALONE).update(0, 0)  # Loads the kernels.
    learner, numbers = new_learner(recipe, None, ALONE), itertools.count()
    taken = _repeat(lambda progress: learner.update(next(numbers), progress), seconds)
    result = exact_exploitability(learner.agent(), **recipe.table()).bb_per_100 / 100
    print(f"our {algorithm}, seed {seed}: {result:.3f} in {taken:.1f} s", file=sys.stderr)
    return result, taken


def compare(algorithm: str, theirs: float, seconds: float) -> list[Row]:
    """The peer reached `theirs` in `seconds`. Runs grow until each of three seeds is as good."""
    what, against = f"`--algorithm {algorithm}`, Leduc", "OpenSpiel's, in PyTorch"
    print(f"OpenSpiel's {algorithm}: {theirs:.3f} in {seconds:.1f} s", file=sys.stderr)

    def is_as_good(budget: float, seed: int) -> bool:
        result, taken[seed] = ours(algorithm, budget, seed)
        return result <= theirs

    taken, needed = [0.0] * 3, float("inf")
    for share in (40, 20, 11, 8, 4, 2, 1):
        if all(is_as_good(seconds / share, seed) for seed in range(3)):
            needed = max(taken)
            break
    in_same_time, _ = ours(algorithm, seconds)
    return [
        Row(
            f"{what}: exploitability in the same time", against, "chips/hand", in_same_time, theirs, at_most=1
        ),
        Row(f"{what}: time to their result", against, "s", needed, seconds, at_most=0.1),
    ]


def measure() -> list[Row]:
    torch.set_num_threads(1)
    return compare("deep-cfr", *their_deep_cfr(SECONDS)) + compare("nfsp", *their_nfsp(SECONDS))
