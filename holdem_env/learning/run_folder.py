"""The folder of a run: its settings, its checkpoints and its policy. One process writes it at a time."""

import datetime
import json
import platform
import sys
import warnings
from pathlib import Path

import numpy as np

from holdem_env.agents.loading import POLICY_FILE
from holdem_env.agents.network import Network
from holdem_env.core.versions import versions
from holdem_env.learning import checkpoints
from holdem_env.learning.recipes import Recipe, load_recipe
from holdem_env.support.errors import InputError
from holdem_env.support.files import check_version, write_atomically

FORMAT_VERSION = 1
RECIPE_FILE = "recipe.toml"
_INFO_FILE, _LOCK_FILE = "run.json", ".lock"
_KEPT_CHECKPOINTS = 3  # The newest, beside those that were evaluated.
_LIBRARIES = ("numpy", "numba", "torch", "gymnasium", "stable-baselines3", "sb3-contrib")


def stored_recipe(folder: Path) -> Recipe:
    """The settings of the run in a folder."""
    if not (folder / RECIPE_FILE).is_file():
        raise InputError(f"There is no run to resume in {str(folder)!r}. Check --out, or leave out --resume.")
    checked_starts(folder)
    return load_recipe(folder / RECIPE_FILE)


def checked_starts(folder: Path) -> list[dict]:
    """What each start of a run recorded. A folder of a newer format is refused."""
    info = _read_info(folder)
    check_version("run folder", info["format_version"], FORMAT_VERSION)
    return info["starts"]


def _read_info(folder: Path) -> dict:
    try:
        info = json.loads((folder / _INFO_FILE).read_bytes())
        return {"format_version": info["format_version"], "starts": list(info.get("starts", []))}
    except FileNotFoundError:
        return {"format_version": FORMAT_VERSION, "starts": []}
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{str(folder / _INFO_FILE)!r} is damaged. Restore it, or delete it to resume."
        ) from None


def check_unused(folder: Path) -> None:
    """Raises an `InputError` unless a new run may be written there."""
    # A start that was killed before it wrote its recipe leaves only hidden files.
    if folder.exists() and (not folder.is_dir() or any(not f.name.startswith(".") for f in folder.iterdir())):
        raise InputError(
            f"{str(folder)!r} is already in use, and a run is never overwritten. "
            "Choose another --out, or add --resume to carry on the run there."
        )


class RunFolder:
    """Holds the folder's lock until it is closed."""

    def __init__(self, path: Path) -> None:
        self.path, self.policy_path = path, path / POLICY_FILE
        self._checkpoints = path / checkpoints.FOLDER
        path.mkdir(parents=True, exist_ok=True)
        import filelock  # Importing it would slow every start.

        self._lock = filelock.FileLock(path / _LOCK_FILE, timeout=0)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"Another process is writing {str(path)!r}. Stop it first, or choose another --out."
            ) from None

    def close(self) -> None:
        self._lock.release()

    def record_start(self, recipe: Recipe, ranks: int) -> None:
        """Writes the recipe, and adds this start's arguments and versions to `run.json`."""
        for leftover in self.path.rglob(".*.tmp"):
            leftover.unlink()
        info = _read_info(self.path)
        info["starts"].append(
            {
                "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
                "arguments": sys.argv[1:],
                "ranks": ranks,
                "platform": platform.platform(),
                "versions": versions(recipe.table()["variant"], *_LIBRARIES),
            }
        )
        write_atomically(self.path / RECIPE_FILE, recipe.to_toml())
        write_atomically(self.path / _INFO_FILE, json.dumps(info, indent=2) + "\n")

    def _saved(self) -> list[Path]:
        return checkpoints.saved_in(self.path)

    def newest_checkpoint(self) -> tuple[dict[str, np.ndarray], checkpoints.Counters]:
        """What the newest whole checkpoint holds. Before a run's first one, the state is empty."""
        saved = self._saved()
        for index, file in reversed(list(enumerate(saved))):
            try:
                contents = checkpoints.unpack(file)
            except checkpoints.DamagedCheckpointError as error:
                if index == 0:
                    raise InputError(
                        f"Every checkpoint in {str(self._checkpoints)!r} is damaged. Restore one, "
                        f"or start a new run with --start-from {self.path}."
                    ) from None
                warnings.warn(
                    f"The checkpoint {file} is damaged ({error}). Trying the one before.", stacklevel=2
                )
            else:
                for damaged in saved[index + 1 :]:
                    damaged.replace(damaged.with_suffix(".damaged"))
                return contents
        return {}, checkpoints.Counters()

    def save(self, agent: Network, checkpoint: bytes, updates: int, evaluated: set[int]) -> None:
        """Writes a checkpoint and the policy, and only then lets an old checkpoint go."""
        self._checkpoints.mkdir(exist_ok=True)
        write_atomically(self._checkpoints / f"{updates:07}.safetensors", checkpoint)
        agent.save(self.policy_path)
        for file in self._saved()[:-_KEPT_CHECKPOINTS]:
            if int(file.stem) not in evaluated:
                file.unlink()
            else:
                checkpoints.drop_buffers(file)
