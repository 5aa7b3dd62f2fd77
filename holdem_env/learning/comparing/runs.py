"""Reads what run folders measured. It takes no lock, so a run may still be training."""

import csv
import dataclasses
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from holdem_env.learning.run_folder import RECIPE_FILE, checked_starts
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError
from holdem_env.support.files import read_text
from holdem_env.support.toml import parse_toml

_NOT_MEASURES = ("updates", "decisions", "seconds", "versions.holdem-env", "versions.game")
_ROUNDING = 0.005  # of the seconds in a run's files
_RELEASED_GAME = "holdem_no_limit_v0"  # Release 0.1.0 had one game, and did not name it.


@dataclasses.dataclass(frozen=True)
class Run:
    """A run folder's contents."""

    folder: Path
    recipe: dict[str, Any]  # as stored, since a `Recipe` cannot be made without a user's own encoder
    game: dict[str, Any]  # the settings that make the game, and not how the learner sees it
    versions: dict[str, set[str]]  # of all its starts
    columns: dict[str, np.ndarray]  # of metrics.csv, each as rows of seconds, decisions and the value
    win_rates: dict[str, np.ndarray]  # likewise, by opponent

    @property
    def experiment(self) -> dict[str, Any]:
        """What the seeds of one experiment have in common."""
        return {key: value for key, value in self.recipe.items() if key not in ("seed", "checkpoint_seconds")}

    def share_done(self, points: np.ndarray) -> np.ndarray:
        """How much of its budget the run had spent at each point, from 0 to 1."""
        seconds, decisions = 60 * self.recipe["minutes"] or np.inf, self.recipe["decisions"] or np.inf
        return np.minimum(np.maximum((points[:, 0] + _ROUNDING) / seconds, points[:, 1] / decisions), 1)


def find_runs(paths: Iterable[str | os.PathLike]) -> list[Run]:
    """The runs at or below each path, each once."""
    folders: dict[Path, Path] = {}
    for path in (Path(path).expanduser() for path in paths):
        if not (found := list(_run_folders(path))):
            raise InputError(f"There is no run in {str(path)!r}. Give folders that holdem train wrote.")
        for folder in found:
            folders.setdefault(folder.resolve(), folder)
    if not folders:
        raise InputError("There is nothing to compare. Give one or more run folders.")
    return [_read(folder) for folder in folders.values()]


def _run_folders(path: Path) -> Iterable[Path]:
    for folder, inner, files in os.walk(path, followlinks=True):
        inner.sort()
        if RECIPE_FILE in files:
            inner.clear()
            yield Path(folder)


def _read(folder: Path) -> Run:
    try:
        starts = [start["versions"] for start in checked_starts(folder)]
        recipe = parse_toml(read_text(folder / RECIPE_FILE))
        if missing := [key for key in ("algorithm", "minutes", "decisions", "seed") if key not in recipe]:
            raise KeyError(missing[0])
        game = Game(**recipe["game"] | {"observation": "vector"}).settings()
        game.get("subgame", {}).pop("name", None)
        versions = {
            "holdem-env": {start["holdem-env"] for start in starts},
            "game": {start.get("game", _RELEASED_GAME) for start in starts},
        }
        updates, evaluations = _rows(folder / "metrics.csv"), _rows(folder / "evaluations.csv")
        names = [name for name in next(iter(updates), ()) if name not in _NOT_MEASURES]
        columns = {name: _points(rows, name) for name in names if (rows := [r for r in updates if r[name]])}
        win_rates = {
            name: _points([row for row in evaluations if row["opponent"] == name], "bb_per_100")
            for name in dict.fromkeys(row["opponent"] for row in evaluations)
        }
    except InputError as error:
        raise InputError(f"Cannot read the run in {str(folder)!r}. {error}") from None
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(
            f"The run in {str(folder)!r} is damaged ({type(error).__name__}: {error}). Leave it out."
        ) from None
    game = {key: value for key, value in game.items() if key not in ("observation", "on_illegal")}
    return Run(folder, recipe, game, versions, columns, win_rates)


def _rows(path: Path) -> list[dict[str, str]]:
    text = read_text(path) if path.exists() else ""
    return list(csv.DictReader(io.StringIO(text[: text.rfind("\n") + 1])))  # A last line may be half written.


def _points(rows: list[dict[str, str]], name: str) -> np.ndarray:
    return np.array([[float(row[key]) for key in ("seconds", "decisions", name)] for row in rows])
