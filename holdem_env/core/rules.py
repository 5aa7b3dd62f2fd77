"""The settings of a table, fixed for as long as it plays."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from holdem_env.support.errors import InputError, one_of, quote, unknown, whole_number

MAX_CHIPS = 10**12
MIN_RAISES = ("previous", "big_blind")
SHOWDOWNS = ("show", "muck_losers", "choose")


class _SuggestsSettings(type):
    def __call__(cls, *arguments: Any, **settings: Any) -> Any:
        for name in settings:
            if name not in SETTINGS:
                raise unknown("setting", name, SETTINGS)
        return super().__call__(*arguments, **settings)


@dataclasses.dataclass(frozen=True)
class Rules(metaclass=_SuggestsSettings):
    """The table and its house rules. All amounts are whole chips, at most `MAX_CHIPS`.

    >>> Rules(num_players=3, stack=[1000, 130, 1000]).stacks
    (1000, 130, 1000)
    """

    num_players: int = 2
    stack: int | Sequence[int] = 1000  # one number, or one per seat
    small_blind: int = 10
    big_blind: int = 20
    ante: int = 0  # paid by all
    big_blind_ante: int = 0  # paid by the big blind, after its blind
    straddle: int = 0  # a third blind, skipped with two players
    min_raise: str = "previous"  # or "big_blind"
    max_raises: int | None = None  # full bets and raises per round
    showdown: str = "show"  # or "muck_losers", "choose"

    def __post_init__(self) -> None:
        settle = functools.partial(object.__setattr__, self)
        settle("num_players", whole_number("num_players", self.num_players, 2, 10))
        settle("stack", self._checked_stack())
        for name, low in dict(small_blind=1, big_blind=1, ante=0, big_blind_ante=0, straddle=0).items():
            settle(name, whole_number(name, getattr(self, name), low, MAX_CHIPS))
        if self.small_blind > self.big_blind:
            raise InputError(
                f"small_blind ({self.small_blind}) must not be more than big_blind ({self.big_blind})."
            )
        if 0 < self.straddle < 2 * self.big_blind:
            raise InputError(
                f"straddle must be 0 or at least twice the big blind ({2 * self.big_blind}), "
                f"not {self.straddle}."
            )
        if self.max_raises is not None:
            settle("max_raises", whole_number("max_raises", self.max_raises, 1, MAX_CHIPS))
        one_of("min_raise", self.min_raise, MIN_RAISES)
        one_of("showdown", self.showdown, SHOWDOWNS)

    def _checked_stack(self) -> int | tuple[int, ...]:
        no_list = isinstance(self.stack, str | bytes | Mapping | Set) or getattr(self.stack, "ndim", 1) == 0
        if no_list or not isinstance(self.stack, Iterable):
            return whole_number("stack", self.stack, 1, MAX_CHIPS)
        stacks = tuple(whole_number("stack", stack, 1, MAX_CHIPS) for stack in self.stack)
        if len(stacks) != self.num_players:
            raise InputError(
                f"stack lists {len(stacks)} seats, {quote(list(stacks))}, but num_players is "
                f"{self.num_players}. Give one number, or one for each player."
            )
        return stacks

    @property
    def stacks(self) -> tuple[int, ...]:
        """The starting stack of each seat."""
        return (self.stack,) * self.num_players if isinstance(self.stack, int) else tuple(self.stack)


SETTINGS = tuple(field.name for field in dataclasses.fields(Rules))
