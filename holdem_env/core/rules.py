"""The settings of a table, fixed for as long as it plays."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from holdem_env.support.errors import InputError, quote
from holdem_env.support.settings import check_names, check_settings, declared, setting

MAX_CHIPS = 10**12
Chips = Annotated[int, Meta(ge=1, le=MAX_CHIPS)]
ChipsOrZero = Annotated[int, Meta(ge=0, le=MAX_CHIPS)]


class _SuggestsSettings(type):
    def __call__(cls, *arguments: Any, **settings: Any) -> Any:
        check_names("setting", settings, SETTINGS)
        return super().__call__(*arguments, **settings)


@dataclasses.dataclass(frozen=True)
class Rules(metaclass=_SuggestsSettings):
    """The table and its house rules. All amounts are whole chips, at most `MAX_CHIPS`.

    Each field is also a keyword of every environment, a key of a recipe's `[game]` and a flag of the command.

    >>> Rules(num_players=3, stack=[1000, 130, 1000]).stacks
    (1000, 130, 1000)

    Raises:
        InputError: A setting is unknown or out of bounds, or contradicts another.
    """

    num_players: Annotated[int, Meta(ge=2, le=10)] = setting(2, "The seats at the table.")
    stack: Chips | Sequence[Chips] = setting(1000, "The chips of every player, or a list with one per seat.")
    small_blind: Chips = setting(10, "The first forced bet, of at most the big blind.")
    big_blind: Chips = setting(20, "The second forced bet, which is also the smallest bet.")
    ante: ChipsOrZero = setting(0, "Chips that every player pays before the blinds.")
    big_blind_ante: ChipsOrZero = setting(0, "An ante that the big blind alone pays, after its blind.")
    straddle: ChipsOrZero = setting(0, "A third blind of at least two big blinds, which is skipped heads-up.")
    min_raise: Literal["previous", "big_blind"] = setting(
        "previous", "Whether a full raise must match the previous one, or only the big blind."
    )
    max_raises: Chips | None = setting(None, "A cap on the full bets and raises of a round, blinds apart.")
    showdown: Literal["show", "muck_losers", "choose"] = setting(
        "show", "Whether all hands are shown, beaten hands are mucked, or each player chooses."
    )

    def __post_init__(self) -> None:
        check_settings(self)
        if len(self.stacks) != self.num_players:
            raise InputError(
                f"stack lists {len(self.stacks)} seats, {quote(list(self.stacks))}, but num_players is "
                f"{self.num_players}. Give one number, or one for each player."
            )
        if self.small_blind > self.big_blind:
            raise InputError(
                f"small_blind ({self.small_blind}) must not be more than big_blind ({self.big_blind})."
            )
        if 0 < self.straddle < 2 * self.big_blind:
            raise InputError(
                f"straddle must be 0 or at least twice the big blind ({2 * self.big_blind}), "
                f"not {self.straddle}."
            )

    @property
    def stacks(self) -> tuple[int, ...]:
        """The starting stack of each seat."""
        return (self.stack,) * self.num_players if isinstance(self.stack, int) else tuple(self.stack)


SETTINGS = tuple(declared(Rules))
MIN_RAISES = declared(Rules)["min_raise"].choices
SHOWDOWNS = declared(Rules)["showdown"].choices
