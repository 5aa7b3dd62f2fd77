"""The loop around any learner: its schedule, evaluations, checkpoints and Ctrl-C."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from holdem_env import agents
from holdem_env.agents.loading import load_opponent
from holdem_env.evaluation import evaluate
from holdem_env.learning import checkpoints
from holdem_env.learning.deep_cfr import DeepCFRLearner
from holdem_env.learning.learner import Learner
from holdem_env.learning.metrics import Metrics
from holdem_env.learning.networks import Arrays
from holdem_env.learning.nfsp import NFSPLearner
from holdem_env.learning.policies import towers_in
from holdem_env.learning.range_play import RangeLearner
from holdem_env.learning.ranks import Ranks
from holdem_env.learning.recipes import Recipe, parse_recipe
from holdem_env.learning.run_folder import RunFolder, check_unused, stored_recipe
from holdem_env.learning.selfplay import SelfPlayLearner
from holdem_env.learning.towers.learner import TowerLearner
from holdem_env.learning.yardstick import Yardstick
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError
from holdem_env.support.progress import progress_bar

_EVALUATION_SEED = 2**63  # Added to the run's seed, so that evaluations use deals of their own.


def new_learner(recipe: Recipe, start: agents.Network | None, ranks: Ranks, module: Any = None) -> Learner:
    if recipe.algorithm == "selfplay":
        kind = RangeLearner if recipe.selfplay.method == "ranges" else SelfPlayLearner
        return kind(recipe.game, recipe.selfplay, recipe.seed, start, ranks, module)
    if module is not None:
        raise InputError(
            f"Only the algorithm 'selfplay' takes a module of your own, not {recipe.algorithm!r}."
        )
    if recipe.algorithm == "towers":
        assert start is None or isinstance(start, agents.Towers)
        return TowerLearner(recipe.game, recipe.towers, recipe.seed, start, ranks)
    if ranks.size > 1:
        raise InputError(
            f"Only selfplay and towers run on several ranks. Run {recipe.algorithm} without torchrun."
        )
    if recipe.algorithm == "deep-cfr":
        return DeepCFRLearner(recipe.table(), recipe.deep_cfr, recipe.seed)
    if recipe.algorithm == "nfsp":
        return NFSPLearner(recipe.table(), recipe.nfsp, recipe.seed)
    from holdem_env.learning.sb3 import SB3Learner

    return SB3Learner(recipe.game, recipe.sb3, recipe.seed, start)


class Trainer:
    """Rank 0 alone reads and writes the folder, so the machines need share no disk."""

    def __init__(
        self,
        recipe: Recipe,
        path: Path,
        resume: bool,
        ranks: Ranks,
        cleanup: contextlib.ExitStack,
        module: Any = None,
    ) -> None:
        self.ranks, self.leads = ranks, ranks.rank == 0
        state: Arrays = {}
        self.counters = checkpoints.Counters()
        if self.leads and resume:
            stored = stored_recipe(path)
            self.folder = cleanup.enter_context(contextlib.closing(RunFolder(path)))
            recipe = recipe.resuming(stored)
            state, self.counters = self.folder.newest_checkpoint()
        elif self.leads:
            check_unused(path)
            recipe = recipe.with_seed()
        if ranks.size > 1:
            text, state, self.counters = ranks.from_first((recipe.to_toml(), state, self.counters))
            recipe = parse_recipe(text)

        self.recipe, start = (recipe, None) if state else recipe.fitted_to_start()
        if state and recipe.algorithm == "selfplay":
            start = towers_in(state, Game(**recipe.game))
        cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(recipe.threads)
        self.yardstick = Yardstick(self.recipe)
        self.learner = new_learner(self.recipe, start, ranks, module)
        game = Game(**self.recipe.game)
        self.opponents = [load_opponent(name, game) for name in self.recipe.eval_opponents]
        if state:
            self.learner.load_state(state)

        # Only now that nothing can be refused is a new folder made.
        if self.leads:
            if not resume:
                self.folder = cleanup.enter_context(contextlib.closing(RunFolder(path)))
                check_unused(path)
            self.folder.record_start(self.recipe, ranks.size)
            self.metrics = Metrics(path, self.counters, game.rules.variant)
            cleanup.callback(self.metrics.close)

    @property
    def progress(self) -> float:
        """How far the run has come, from 0 to 1."""
        recipe, counters = self.recipe, self.counters
        by_time = counters.seconds / (60 * recipe.minutes) if recipe.minutes else 0
        return min(max(by_time, counters.decisions / recipe.decisions if recipe.decisions else 0), 1)

    def carry_on(self, show_progress: bool) -> bool:
        """Trains until the run's end, and says whether it got there."""
        counters, saved_at, clock, stopping = self.counters, self.counters.seconds, None, False
        now = time.process_time if self.recipe.timer == "cpu" else time.perf_counter
        with (
            _stop_requests(alone=self.ranks.size == 1) as asked_to_stop,
            progress_bar("Training", show_progress and self.leads) as report,
        ):
            while self.progress < 1 and not stopping:
                measured = self.learner.update(counters.updates, self.progress)
                # The first update compiles kernels, which is not training time.
                elapsed = 0.0 if clock is None else now() - clock
                clock = now()
                check, elapsed, stops = self.ranks.total(
                    sum(measured.values()), elapsed * self.leads, asked_to_stop.is_set()
                )
                if not math.isfinite(check):
                    raise FloatingPointError
                if not measured["decisions"] and not counters.decisions:
                    raise InputError("The blinds leave the learner no decision to make. Give larger stacks.")
                stopping = stops > 0
                counters.updates += 1
                counters.decisions += int(measured.pop("decisions"))
                counters.seconds += elapsed
                if not self.leads:
                    continue
                report(self.progress, f"{counters.decisions:,} decisions")
                evaluations = int(self.progress * self.recipe.evaluations)
                due = evaluations > counters.evaluations or (self.progress == 1 and evaluations > 0)
                if due:
                    measured |= self.yardstick.measure(self.learner.agent())
                self.metrics.add_update(counters, measured)
                if due:
                    counters.evaluations = evaluations
                    self._evaluate()
                    if self.yardstick.is_used and self.progress < 1:
                        self.metrics.draw_curves()
                if due or counters.seconds - saved_at >= self.recipe.checkpoint_seconds:
                    saved_at = counters.seconds
                    self._save()
                clock = now() if due else clock
            if self.leads:
                self._save()
                self.metrics.draw_curves()
        return self.progress == 1

    def _evaluate(self) -> None:
        agent, hands = self.learner.agent(), self.recipe.eval_hands
        seed, table = _EVALUATION_SEED + self.recipe.seed, self.recipe.table()
        if table["actions"] == "push-fold":  # The learner keeps to that, but an opponent need not.
            del table["actions"]
        for opponent in self.opponents:
            own = evaluate([agent, opponent], hands=hands, seed=seed, estimator="all-in", **table).agents[0]
            self.metrics.add_evaluation(self.counters, opponent.name, own.bb_per_100, own.ci95)

    def _save(self) -> None:
        agent = self.learner.agent()
        checkpoint = checkpoints.pack(agent, self.learner.state(), self.counters)
        self.folder.save(agent, checkpoint, self.counters.updates, self.metrics.evaluated_updates())


@contextlib.contextmanager
def _stop_requests(alone: bool) -> Iterator[threading.Event]:
    """Ctrl-C, or a scheduler's SIGTERM, asks for a stop after this update.

    A second Ctrl-C stops a process that is `alone` at once. Any other repeat may be the same request twice,
    since `torchrun` passes on a signal that its ranks can have had already.
    """
    asked = threading.Event()

    def ask(number: int, _: object) -> None:
        if asked.is_set() and alone and number == signal.SIGINT:
            raise KeyboardInterrupt
        asked.set()

    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, ask))
        yield asked
