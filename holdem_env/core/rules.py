"""The settings of a table, fixed for as long as it plays."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from holdem_env.core.variants import VARIANTS, Shape
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.settings import check_names, check_settings, declared, setting

MAX_CHIPS = 10**12
Chips = Annotated[int, Meta(ge=1, le=MAX_CHIPS)]
ChipsOrZero = Annotated[int, Meta(ge=0, le=MAX_CHIPS)]


class _TakesKeywords(type):
    """Suggests the setting that a mistyped one meant, and puts a variant's defaults beneath those given."""

    def __call__(cls, *arguments: Any, **settings: Any) -> Any:
        check_names("setting", settings, SETTINGS)
        shape = VARIANTS[one_of("variant", settings.get("variant", "no-limit"), VARIANTS)]
        if not shape.has_blinds:
            defaults = {"small_blind": 0, "big_blind": 0, "ante": shape.ante}
            settings = {
                name: defaults[name] for name in SETTINGS[len(arguments) :] if name in defaults
            } | settings
        return super().__call__(*arguments, **settings)


@dataclasses.dataclass(frozen=True)
class Rules(metaclass=_TakesKeywords):
    """The table and its house rules. All amounts are whole chips, at most `MAX_CHIPS`.

    Each field is also a keyword of every environment, a key of a recipe's `[game]` and a flag of the command.

    >>> Rules(num_players=3, stack=[1000, 130, 1000]).stacks
    (1000, 130, 1000)

    Raises:
        InputError: A setting is unknown or out of bounds, or contradicts another.
    """

    num_players: Annotated[int, Meta(ge=2, le=10)] = setting(2, "The seats at the table.")
    stack: Chips | Sequence[Chips] = setting(1000, "The chips of every player, or a list with one per seat.")
    small_blind: ChipsOrZero = setting(10, "The first forced bet, of at most the big blind.")
    big_blind: ChipsOrZero = setting(20, "The second forced bet, which is also the smallest bet.")
    ante: ChipsOrZero = setting(0, "Chips that every player pays before the blinds.")
    big_blind_ante: ChipsOrZero = setting(0, "An ante that the big blind alone pays, after its blind.")
    straddle: ChipsOrZero = setting(0, "A third blind of at least two big blinds, which is skipped heads-up.")
    min_raise: Literal["previous", "big_blind"] = setting(
        "previous", "Whether a full raise must match the previous one, or only the big blind."
    )
    max_raises: Chips | Sequence[Chips] | None = setting(
        None, "A cap on the full bets and raises of a round, or one per round. Limit games have their own."
    )
    showdown: Literal["show", "muck_losers", "choose"] = setting(
        "show", "Whether all hands are shown, beaten hands are mucked, or each player chooses."
    )
    variant: Literal["no-limit", "limit", "flop", "leduc", "kuhn"] = setting(
        "no-limit", "The game: its deck, rounds and betting. Leduc and Kuhn have an ante of 1 and no blinds."
    )

    def __post_init__(self) -> None:
        check_settings(self)
        self._check_against_variant()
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

    def _check_against_variant(self) -> None:
        shape, variant = self.shape, self.variant
        if self.num_players > shape.max_players:
            raise InputError(
                f"The deck of {variant} has {len(shape.deck)} cards and serves {shape.max_players} players, "
                f"but num_players is {self.num_players}."
            )
        if len(self.raise_caps) != len(shape.streets):
            raise InputError(
                f"max_raises lists {len(self.raise_caps)} rounds, but {variant} has {len(shape.streets)}. "
                "Give one number, or one for each round."
            )
        if shape.is_limit and self.min_raise != "previous":
            raise InputError(f"min_raise has no meaning in {variant}, where raises are fixed. Leave it out.")
        for name in ("small_blind", "big_blind") if shape.has_blinds else ("ante",):
            if getattr(self, name) == 0:
                raise InputError(f"{name} must be at least 1 in {variant}, not 0.")
        for name in () if shape.has_blinds else ("small_blind", "big_blind", "big_blind_ante", "straddle"):
            if chips := getattr(self, name):
                raise InputError(f"{name}={chips} has no meaning in {variant}, which has only an ante.")

    @property
    def shape(self) -> Shape:
        """The deck, the rounds and the betting of the variant."""
        return VARIANTS[self.variant]

    @property
    def unit(self) -> int:
        """The chips in one "bb" of rewards and results: the big blind, or without blinds the ante."""
        return self.big_blind or self.ante

    @property
    def raise_caps(self) -> tuple[int, ...]:
        """The most bets and raises of each round, where 0 is no cap."""
        if isinstance(self.max_raises, int):
            return (self.max_raises,) * len(self.shape.streets)
        return self.shape.max_raises if self.max_raises is None else tuple(self.max_raises)

    @property
    def stacks(self) -> tuple[int, ...]:
        """The starting stack of each seat."""
        return (self.stack,) * self.num_players if isinstance(self.stack, int) else tuple(self.stack)


SETTINGS = tuple(declared(Rules))
MIN_RAISES = declared(Rules)["min_raise"].choices
SHOWDOWNS = declared(Rules)["showdown"].choices
