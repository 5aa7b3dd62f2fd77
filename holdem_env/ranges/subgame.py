"""A flop, turn or river between two ranges, as a game of its own."""

import dataclasses
import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.deck import checked_seed
from holdem_env.core.rules import MAX_CHIPS, Rules
from holdem_env.core.table import BOARD_SIZES, STREETS, new_tables
from holdem_env.ranges.deals import deal_boards, deals_record
from holdem_env.ranges.range import Range
from holdem_env.support.errors import InputError, one_of, quote, real_number, unknown, whole_number
from holdem_env.support.files import read_text
from holdem_env.support.toml import parse_toml

SUBGAMES = ("river", "turn")
_KEYS = ("board", "street", "pot", "stack", "ranges", "bet_sizes", "name")


@dataclasses.dataclass(frozen=True, init=False)
class Subgame:
    """Two players who start in the middle of a hand, with cards drawn from their ranges.

    A pair of holdings that shares no card with each other or the board comes in proportion to the product
    of its weights. Board cards that are not given are then dealt at random from the rest of the deck.

    Args:
        board: Three, four or five cards, which also say the street.
        street: "flop", "turn" or "river", for a random board.
        pot: The chips in the middle. Each player paid half, so it is an even number.
        stack: The chips that each player has behind.
        ranges: The range of the first player, who is out of position, and of the second.
        bet_sizes: The bets and raises on offer beside all-in, as fractions of the pot.
        name: A label for results. It makes no difference to the game.

    Raises:
        InputError: A value cannot be used, the board empties a range, or the ranges have no deal in common.

    >>> subgame = Subgame(board="KsTh7s4d2c", pot=200, stack=900, ranges=["22+,AJo+", "random"])
    >>> subgame.street, [len(hands) for hands in subgame.live_ranges]
    ('river', [96, 1081])
    """

    board: str | None
    street: str
    pot: int
    stack: int
    ranges: tuple[Range, Range]
    bet_sizes: tuple[float | str, ...]
    name: str | None = dataclasses.field(compare=False)

    def __init__(
        self,
        *,
        board: str | None = None,
        street: str | None = None,
        pot: int,
        stack: int,
        ranges: Sequence[Any] = ("random", "random"),
        bet_sizes: Sequence[float | str] = (0.5, 1),
        name: str | None = None,
    ) -> None:
        settle = functools.partial(object.__setattr__, self)
        cards = [] if board is None else parse_cards(board)
        settle("street", _checked_street(board, len(cards), street))
        settle("board", format_cards(cards) or None)
        settle("pot", whole_number("pot", pot, 2, MAX_CHIPS))
        if self.pot % 2:
            raise InputError(f"Each player paid half of the pot, so pot must be even, not {self.pot}.")
        settle("stack", whole_number("stack", stack, 1, MAX_CHIPS - self.pot // 2))
        if not isinstance(ranges, list | tuple | np.ndarray) or len(ranges) != 2:
            raise InputError(
                f"A subgame has two players, so ranges must list two, such as ['22+,AJo+', 'random'], not "
                f"{quote(ranges)}."
            )
        settle("ranges", tuple(map(Range, ranges)))
        if not isinstance(bet_sizes, list | tuple | np.ndarray):
            raise InputError(f"bet_sizes must be a list such as [0.5, 1], not {quote(bet_sizes)}.")
        sizes = [size if size == "min" else real_number("A bet size", size, 1e-6) for size in bet_sizes]
        settle("bet_sizes", tuple(sizes))
        settle("name", None if name is None else str(name))
        if not self.record["running_weight"][0, 0].any():
            first, second = (quote(str(hands)) for hands in self.ranges)
            raise InputError(
                f"The ranges {first} and {second} have no deal in common: each pair of their hands shares a "
                "card. Widen one of them."
            )

    @classmethod
    def load(cls, source: Any) -> "Subgame":
        """Finds the subgame that a `subgame=` setting names.

        Args:
            source: A subgame, "river" or "turn", a TOML file, or a dict. The last two have the keys that
                the class takes.

        Returns:
            The subgame.

        Raises:
            InputError: There is no such subgame or file, or what it holds cannot be used.
        """
        if isinstance(source, cls):
            return source
        if isinstance(source, Mapping):
            return cls._from_dict(source)
        if isinstance(source, str) and source in SUBGAMES:
            return cls(street=source, pot=200, stack=900, name=source)
        if not isinstance(source, str | os.PathLike) or not os.path.isfile(os.path.expanduser(source)):
            name = os.fspath(source) if isinstance(source, os.PathLike) else source
            raise InputError(f"{unknown('subgame', name, SUBGAMES)} Or give a TOML file, or a Subgame.")
        path = Path(source).expanduser()
        try:
            return cls._from_dict({"name": path.stem} | parse_toml(read_text(path)))
        except ValueError as error:
            raise InputError(f"Cannot use the subgame in {str(path)!r}. {error}") from None

    @classmethod
    def _from_dict(cls, fields: Mapping[str, Any]) -> "Subgame":
        for key in fields:
            one_of("key of a subgame", key, _KEYS)
        if missing := [key for key in ("pot", "stack") if key not in fields]:
            raise InputError(f"A subgame needs its {' and '.join(missing)}, in chips.")
        return cls(**fields)

    def to_dict(self) -> dict[str, Any]:
        """Turns the subgame into plain data.

        Returns:
            Values for JSON or TOML, which `load` reads back.
        """
        return {
            **({"name": self.name} if self.name else {}),
            **({"board": self.board} if self.board else {"street": self.street}),
            "pot": self.pot,
            "stack": self.stack,
            "ranges": [str(hands) for hands in self.ranges],
            "bet_sizes": list(self.bet_sizes),
        }

    def on_board(self, board: str) -> "Subgame":
        """The same subgame on a given board.

        Args:
            board: As many cards as the street has.

        Returns:
            A new subgame.

        Raises:
            InputError: The board is of another street, or leaves no deal.
        """
        return dataclasses.replace(self, board=board)

    def sample_boards(self, count: int, seed: int | None = None) -> list[str]:
        """Boards with which the subgame starts, each as likely as it is in play.

        Args:
            count: How many.
            seed: Makes them repeatable. A longer sample begins with the shorter one.

        Returns:
            The boards, as text.

        Raises:
            InputError: `count` or `seed` is no whole number.
        """
        shape = whole_number("The number of boards", count, 1, 10**7), BOARD_SIZES[STREETS.index(self.street)]
        boards = np.zeros(shape, np.int8)
        deal_boards(new_tables(1), self.record, np.uint64(checked_seed(seed)), boards)
        return [format_cards(board) for board in boards.tolist()]

    @property
    def live_ranges(self) -> tuple[Range, Range]:
        """The ranges without the holdings that the board rules out."""
        first, second = (hands.without(self.board or "") for hands in self.ranges)
        return first, second

    @functools.cached_property
    def record(self) -> np.ndarray:
        """The cards' chances as `deals.deal_from_ranges` reads them: an array of one record."""
        return deals_record(parse_cards(self.board or ""), *(hands.weights for hands in self.live_ranges))

    def __reduce__(self) -> tuple[Any, ...]:
        return Subgame.load, (self.to_dict(),)

    def __repr__(self) -> str:
        return f"Subgame({', '.join(f'{key}={quote(value)}' for key, value in self.to_dict().items())})"


def subgame_rules(subgame: Subgame, rules: Rules) -> Rules:
    """`rules` with the subgame's stacks. The blinds remain as the smallest bet and the unit of rewards."""
    if rules.num_players != 2:
        raise InputError(f"A subgame is for two players, not {rules.num_players}. Leave out num_players.")
    if len(rules.shape.deck) != 52 or subgame.street not in rules.shape.streets:
        raise InputError(
            f"A subgame on the {subgame.street} has no meaning in {rules.variant}. Leave out one of the two."
        )
    for name in ("ante", "big_blind_ante", "straddle"):
        if chips := getattr(rules, name):
            raise InputError(f"{name}={chips} has no meaning in a subgame, which starts with its pot.")
    return dataclasses.replace(rules, stack=subgame.stack + subgame.pot // 2)


def _checked_street(board: str | None, cards: int, street: str | None) -> str:
    if street is not None:
        one_of("street of a subgame", street, STREETS[1:])
    if board is None and street is not None:
        return street
    if cards not in BOARD_SIZES[1:]:
        raise InputError(
            f"A subgame needs a board of three, four or five cards, not {quote(board)}. For a random "
            "board, give street='flop', 'turn' or 'river' in its place."
        )
    shown = STREETS[BOARD_SIZES.index(cards)]
    if street not in (None, shown):
        raise InputError(f"The board {board!r} is a {shown}, not a {street}. Give only the board.")
    return shown
