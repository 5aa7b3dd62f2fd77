"""`train`: starts or resumes a run, on one process or on each rank of `torchrun`."""

import contextlib
import importlib.util
import os
from pathlib import Path
from typing import Any, NamedTuple

from holdem_env.agents.loading import POLICY_FILE
from holdem_env.learning.recipes import Recipe, load_recipe
from holdem_env.support.errors import HoldemError, InputError

_TRAIN_EXTRA = ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")


class TrainingError(HoldemError):
    """A run could not go on. Its last good checkpoint is intact."""


class Outcome(NamedTuple):
    """How a run stood when it stopped. The counts include the time before a resume.

    Attributes:
        folder: The run folder.
        policy: The policy file in it.
        decisions: How many decisions the learner has made.
        seconds: The time spent training, without compiling and evaluating.
        seed: The seed that repeats the run.
        finished: False after Ctrl-C or SIGTERM.
    """

    folder: Path
    policy: Path
    decisions: int
    seconds: float
    seed: int
    finished: bool


def check_train_extra() -> None:
    """Raises an `InputError` that says what to install, if a library for training is missing."""
    missing = [name for name in _TRAIN_EXTRA if importlib.util.find_spec(name) is None]
    if missing:
        raise InputError(
            f"Training needs the 'train' extra, and {missing[0]} is not installed. "
            'In the project\'s folder, run: pip install ".[train]"'
        )


def train(
    recipe: Recipe | str | os.PathLike,
    out: str | os.PathLike,
    *,
    resume: bool = False,
    progress: bool = False,
    module: Any = None,
) -> Outcome:
    """Trains an agent into the run folder `out`. Ctrl-C or SIGTERM saves the run and returns.

    Args:
        recipe: A `Recipe`, the name of a built-in one, or a TOML file.
        out: The run folder. Unless `resume` is set, it must be new or empty.
        resume: Whether to carry on from the newest whole checkpoint in `out`.
        progress: Whether to show progress on standard error.
        module: For the self-play learner, a `torch.nn.Module` of your own in place of the `hidden` layers.
            It turns a batch of observations into a logit for each action. A copy is trained, and
            `agents.load(out, module=module)` gives the agent.

    Returns:
        Where the policy is, and how far the run came.

    Raises:
        InputError: The recipe is wrong or will not fit in memory, the folder is in use or holds another
            run, the module does not fit the game, or the `train` extra is missing.
        TrainingError: The loss became NaN, or the folder could not be written.
    """
    recipe = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
    check_train_extra()
    from holdem_env.learning.ranks import joined_ranks
    from holdem_env.learning.trainer import Trainer

    folder = Path(out).expanduser()
    with joined_ranks() as ranks, contextlib.ExitStack() as cleanup:
        trainer = Trainer(recipe, folder, resume, ranks, cleanup, module)
        try:
            finished = trainer.carry_on(progress)
        except FloatingPointError:
            raise TrainingError(
                f"The loss became NaN in update {trainer.counters.updates + 1}. The checkpoints in "
                f"{str(folder)!r} are intact: resume with a lower learning_rate."
            ) from None
        except OSError as error:
            raise TrainingError(
                f"Cannot write the run: {error}. The checkpoints in {str(folder)!r} are intact: "
                "make room, then add --resume."
            ) from None
    counters = trainer.counters
    return Outcome(
        folder, folder / POLICY_FILE, counters.decisions, counters.seconds, trainer.recipe.seed, finished
    )
