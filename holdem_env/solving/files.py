"""Opens the files that solutions write."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy

from holdem_env.solving.games import SolverGame
from holdem_env.solving.random_boards import RandomBoardsSolution
from holdem_env.solving.solution import FORMAT, FORMAT_VERSION, Solution
from holdem_env.support.errors import InputError
from holdem_env.support.files import check_version, file_path


def is_solution(path: str | Path) -> bool:
    """Whether a file says that it holds a solution."""
    try:
        with safetensors.safe_open(str(path), "numpy") as file:
            return (file.metadata() or {}).get("format") == FORMAT
    except (safetensors.SafetensorError, OSError):
        return False


def load(path: str | Path) -> Any:
    """Opens a solution that `save` wrote.

    Args:
        path: The file.

    Returns:
        A `Solution` or a `RandomBoardsSolution`, as `solve` gave it.

    Raises:
        InputError: The file is missing or damaged, holds no solution, or is of a newer format.
    """
    path = file_path(path, "solution.safetensors").expanduser()
    try:
        with safetensors.safe_open(str(path), "numpy") as file:
            text = file.metadata() or {}
            if text.get("format") != FORMAT:
                raise InputError("It holds tensors, but no solution.")
            check_version("solution", json.loads(text["format_version"]), FORMAT_VERSION)
            game, figures = SolverGame.from_dict(json.loads(text["game"])), json.loads(text["figures"])
            if game.subgame and game.subgame.board is None:
                return RandomBoardsSolution(game, figures)
            return Solution._from_tensors(game, figures, safetensors.numpy.load_file(path))
    except (safetensors.SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        reason = (
            error if isinstance(error, InputError | OSError) else f"It is damaged, or is no solution: {error}"
        )
        raise InputError(f"Cannot open the solution {str(path)!r}. {reason}") from None
