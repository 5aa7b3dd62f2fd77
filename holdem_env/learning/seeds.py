"""`train_seeds`: one recipe with several seeds, each in a run folder of its own."""

import os
from collections.abc import Iterable
from pathlib import Path

from holdem_env.learning.recipes import Recipe, load_recipe
from holdem_env.learning.training import Outcome, check_train_extra, train
from holdem_env.support.errors import InputError, quote, whole_number

_PREFIX = "seed-"


def seed_folders(out: Path) -> dict[int, Path]:
    """The runs that have begun in a folder of seeds, by seed."""
    folders = (recipe.parent for recipe in out.glob(f"{_PREFIX}*/recipe.toml"))
    found = {folder.name.removeprefix(_PREFIX): folder for folder in folders}
    return dict(sorted((int(seed), folder) for seed, folder in found.items() if seed.isdecimal()))


def experiment_name(folder: Path) -> str:
    """What a run's folder is called, or for one of several seeds, the folder around it."""
    folder = Path(os.path.abspath(folder))
    return (folder.parent if folder.name.removeprefix(_PREFIX).isdecimal() else folder).name


def train_seeds(
    recipe: Recipe | str | os.PathLike,
    out: str | os.PathLike,
    seeds: Iterable[int],
    *,
    resume: bool = False,
    progress: bool = False,
) -> list[Outcome]:
    """Trains each seed in turn, into the run folder `seed-N` of `out`. Ctrl-C or SIGTERM saves and returns.

    Args:
        recipe: A `Recipe`, the name of a built-in one, or a TOML file. Its own seed is not used.
        out: The folder for the runs. Unless `resume` is set, it must be new or empty.
        seeds: The seeds.
        resume: Whether to carry on the runs that have begun in `out`, and start the others.
        progress: Whether to show progress on standard error.

    Returns:
        The outcome of each run. After a stop, the last is not `finished` or later seeds are missing.

    Raises:
        InputError: A seed is repeated, `out` holds other runs, or `train` refuses the recipe.
        TrainingError: A run could not go on.
    """
    recipe = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
    check_train_extra()
    from holdem_env.learning.run_folder import RECIPE_FILE, check_unused, stored_recipe

    out, seeds = Path(out).expanduser(), [whole_number("A seed", seed, 0, 2**63 - 1) for seed in seeds]
    if not seeds or len(set(seeds)) < len(seeds):
        raise InputError(f"Give one or more seeds, each once, not {quote(seeds)}.")
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("Several seeds run on one process. Start torchrun once for each, with --seed.")
    if (out / RECIPE_FILE).exists():
        raise InputError(f"{str(out)!r} holds a single run. Choose another --out, or leave out --seeds.")

    # All that could be refused hours from now is refused here.
    begun = seed_folders(out) if resume else {}
    if not begun:
        check_unused(out)
    for seed, folder in begun.items():
        recipe.changed(seed=seed).resuming(stored_recipe(folder))
    for seed in set(seeds) - set(begun):
        check_unused(out / f"{_PREFIX}{seed}")

    outcomes: list[Outcome] = []
    for seed in seeds:
        folder = out / f"{_PREFIX}{seed}"
        outcomes.append(train(recipe.changed(seed=seed), folder, resume=seed in begun, progress=progress))
        if not outcomes[-1].finished:
            break
    return outcomes
