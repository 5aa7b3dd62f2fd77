"""The settings that make a match a tournament. `holdem --help` reads this, so it loads no Numba."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from holdem_env.core.rules import ChipsOrZero, Rules
from holdem_env.support.errors import InputError, quote
from holdem_env.support.settings import check_settings, setting

MAX_LEVELS = 100
DEFAULT_HANDS_PER_LEVEL = 10
_STAKES = ("small_blind", "big_blind", "ante")

Level = Annotated[tuple[ChipsOrZero, ChipsOrZero, ChipsOrZero], Meta(title="(small blind, big blind, ante)")]
Prize = Annotated[float, Meta(ge=0, le=10**12)]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Tournament:
    """Rising blinds and prizes. With neither, it describes a plain match.

    Raises:
        InputError: A setting is out of bounds, or the levels fall.
    """

    blind_levels: Sequence[Level] | None = setting(
        None, "The small blind, big blind and ante of each level, in place of those of the rules."
    )
    hands_per_level: Annotated[int, Meta(ge=1, le=10**9)] | None = setting(
        None, f"The hands after which the next level starts: {DEFAULT_HANDS_PER_LEVEL} unless given."
    )
    payouts: Sequence[Prize] | None = setting(
        None, "The prize of each place that is paid, from the first on."
    )

    def __post_init__(self) -> None:
        check_settings(self)
        if self.blind_levels is None and self.hands_per_level is not None:
            raise InputError("hands_per_level belongs to blind_levels. Give those too, or leave it out.")
        if self.blind_levels is not None and not 1 <= len(self.blind_levels) <= MAX_LEVELS:
            raise InputError(
                f"blind_levels must hold 1 to {MAX_LEVELS} levels, not {len(self.blind_levels)}."
            )
        for before, level in itertools.pairwise(self.blind_levels or ()):
            if any(chips < earlier for chips, earlier in zip(level, before, strict=True)):
                raise InputError(
                    f"blind_levels must not fall, but {level} follows {before}. List them from the lowest."
                )
        if self.payouts is not None and not any(self.payouts):
            raise InputError(f"payouts must hold a prize above 0, not {quote(self.payouts)}.")

    def levels(self, rules: Rules) -> tuple[Rules, ...]:
        """Fits the tournament to a table.

        Args:
            rules: The table's settings.

        Returns:
            The rules of each level. Without `blind_levels` there is one, which is `rules`.

        Raises:
            InputError: There are more payouts than players, or the rules do not allow a level.
        """
        check_payouts(self.payouts or (), rules.num_players)
        return tuple(_at_level(rules, level) for level in self.blind_levels or ()) or (rules,)


def check_payouts(payouts: Sequence[float], players: int) -> None:
    if len(payouts) > players:
        raise InputError(
            f"There are {len(payouts)} payouts but only {players} players. Pay at most one place for each."
        )


def _at_level(rules: Rules, level: Sequence[int]) -> Rules:
    try:
        return dataclasses.replace(rules, **dict(zip(_STAKES, level, strict=True)))  # type: ignore[arg-type]
    except InputError as error:
        raise InputError(f"The level {level} of blind_levels cannot be played. {error}") from None
