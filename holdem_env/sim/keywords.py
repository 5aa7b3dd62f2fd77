"""What every environment takes beside the `Rules`. `holdem --help` reads this, so it loads no Numba."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta

from holdem_env.core.rules import Chips
from holdem_env.core.tournament import Tournament
from holdem_env.support.errors import InputError
from holdem_env.support.settings import setting

DEFAULT_MAX_HANDS = 10_000
DEFAULT_SERIES_HANDS = 100


@dataclasses.dataclass(frozen=True, kw_only=True)
class Keywords(Tournament):
    """What an episode is, and how seats observe and act. Each field is also a flag and a key of `[game]`."""

    episode: Literal["hand", "match", "series"] = setting(
        "hand", "One hand, a match in which stacks carry over, or a series of hands in which they are reset."
    )
    max_hands: Annotated[int, Meta(ge=1, le=2**62)] | None = setting(
        None,
        f"The hands after which an episode is truncated: unless given, {DEFAULT_MAX_HANDS:,} in a match and "
        f"{DEFAULT_SERIES_HANDS} in a series.",
        only_with={"episode": ("match", "series")},
    )
    subgame: Any = setting(
        None,
        "Starts every hand on a later street: river, turn, a TOML file, or in Python a Subgame.",
        checked=False,
    )
    stack_range: Annotated[tuple[Chips, Chips], Meta(title="(low, high)")] | None = setting(
        None, "A lowest and a highest stack, between which each seat's is drawn for each episode."
    )
    actions: Literal["menu", "exact", "continuous", "push-fold"] = setting("menu", "The action space.")
    bet_sizes: Sequence[Literal["min"] | float] | None = setting(
        None,
        "The menu's raises in pots, in rising order: min, 0.5, 0.75, 1, 1.5, 2 unless given.",
        checked=False,
        only_with={"actions": ("menu",)},
    )
    observation: Any = setting(
        "vector",
        "The encoding: vector, strength, planes, tokens or compact, or in Python an encoder of your own.",
        checked=False,
    )
    on_illegal: Literal["check-fold", "nearest", "error"] = setting(
        "check-fold",
        "Whether a masked action checks or folds, becomes the nearest legal one, or is an error.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("blind_levels", "payouts"):
            if getattr(self, name) is not None and self.episode != "match":
                raise InputError(f"{name} belongs to episode='match'. Set that, or leave it out.")
        if self.stack_range and self.stack_range[0] > self.stack_range[1]:
            low, high = self.stack_range
            raise InputError(f"The high end of stack_range must be at least its low end, {low}, not {high}.")
