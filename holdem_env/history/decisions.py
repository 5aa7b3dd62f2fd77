"""The arrays that offline learning reads, and the file that holds them."""

import dataclasses
import io
import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.encoding.actions import Actions, menu_fields, menu_from_fields
from holdem_env.support.errors import InputError, quote, real_number
from holdem_env.support.files import check_version, file_path, write_atomically

FORMAT = "holdem-decisions"
FORMAT_VERSION = 1

ARRAYS = ("observations", "masks", "actions", "returns", "moves", "seats", "hands")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Decisions:
    """A row for each fold, check, call or raise, in the order of play. Indexing it picks rows.

    Attributes:
        observations: What the player saw.
        masks: The legal actions, as int8.
        actions: The legal action nearest to the move.
        returns: The big blinds that the player won over the whole hand, before any rake, as float32.
        moves: The move as it was made: the chips raised to, or a constant of `holdem_env.agents`.
        seats: The player, from 0 for p1.
        hands: The hand, as an index into `sources`.
        sources: Where each hand is from.
        encoding: The name and version of the observations' encoding.
        menu: The actions that `masks` and `actions` refer to.
        skipped: How many hands were left out, by reason.
        variant: The game that the hands are of.
    """

    observations: np.ndarray
    masks: np.ndarray
    actions: np.ndarray
    returns: np.ndarray
    moves: np.ndarray
    seats: np.ndarray
    hands: np.ndarray
    sources: tuple[str, ...]
    encoding: tuple[str, int]
    menu: Actions
    skipped: dict[str, int]
    variant: str = "no-limit"

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: Any) -> "Decisions":
        if isinstance(rows, str):
            raise InputError(f"Decisions are indexed by row, not by {quote(rows)}. Write decisions.actions.")
        rows = np.atleast_1d(np.arange(len(self))[rows])
        return dataclasses.replace(self, **{name: getattr(self, name)[rows] for name in ARRAYS})

    def __repr__(self) -> str:
        hands = len(np.unique(self.hands))
        return f"<Decisions: {len(self):,} from {hands:,} hands, {self.encoding[0]!r}, {self.menu}>"

    def split(self, held_out: float = 0.2, seed: int | None = 0) -> tuple["Decisions", "Decisions"]:
        """Holds a share of the hands out. A hand goes whole to one side, so none leaks.

        Args:
            held_out: The share, between 0 and 1.
            seed: Decides which hands are held out.

        Returns:
            The rest, and those held out.

        Raises:
            InputError: One side would be empty.
        """
        hands = np.random.default_rng(checked_seed(seed)).permutation(np.unique(self.hands))
        count = round(real_number("held_out", held_out, 0) * len(hands))
        if not 0 < count < len(hands):
            raise InputError(
                f"Holding out {quote(held_out)} of {len(hands):,} hands leaves one side empty. "
                "Give a share between 0 and 1, or more hands."
            )
        is_held = np.isin(self.hands, hands[:count])
        return self[~is_held], self[is_held]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a compressed `.npz` file, which `numpy.load` also reads, with no pickle.

        Args:
            path: The file, which is replaced if it exists.

        Raises:
            InputError: `path` names no file.
            OSError: The file cannot be written. It is left as it was.
        """
        about = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "encoding": {"name": self.encoding[0], "version": self.encoding[1]},
            "menu": menu_fields(self.menu),
            "sources": self.sources,
            "skipped": self.skipped,
            "variant": self.variant,
        }
        content = io.BytesIO()
        arrays = {name: getattr(self, name) for name in ARRAYS}
        np.savez_compressed(content, about=np.array(json.dumps(about).encode()), **arrays)
        write_atomically(file_path(path, "decisions.npz"), content.getvalue())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Decisions":
        """Reads what `save` wrote.

        Args:
            path: The file.

        Returns:
            The decisions.

        Raises:
            InputError: The file is missing, damaged, of another kind, or from a later release.
        """
        path = file_path(path, "decisions.npz")
        try:
            with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                about = json.loads(stored["about"].item())
                if about["format"] != FORMAT:
                    raise InputError(f"Its format is {quote(about['format'])}, not {FORMAT!r}.")
                check_version("file of decisions", about["format_version"], FORMAT_VERSION)
                arrays = {name: stored[name] for name in ARRAYS}
            if len({len(array) for array in arrays.values()}) != 1:
                raise InputError("Its arrays differ in length.")
            encoding = about["encoding"]
            return cls(
                **arrays,
                sources=tuple(about["sources"]),
                encoding=(encoding["name"], encoding["version"]),
                menu=menu_from_fields(about["menu"]),
                skipped=about["skipped"],
                variant=about.get("variant", "no-limit"),
            )
        except InputError as error:
            raise InputError(f"Cannot use {str(path)!r}. {error}") from None
        except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"{str(path)!r} is missing, damaged or not from Decisions.save ({error}). "
                "Make it again with to_arrays."
            ) from None
