"""The settings that every environment takes, checked against each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.core.dealer import rules_record
from holdem_env.core.rules import MAX_CHIPS, SETTINGS, Rules
from holdem_env.encoding.actions import Actions, BetSizes
from holdem_env.encoding.encoders import ENCODINGS, Encoder, get_encoder
from holdem_env.encoding.menu import ON_ILLEGAL
from holdem_env.sim.episodes import GAME
from holdem_env.support.errors import InputError, one_of, quote, unknown, whole_number

EPISODES = ("hand", "match")
DEFAULT_MAX_HANDS = 10_000
KEYWORDS = ("episode", "max_hands", "stack_range", "actions", "bet_sizes", "observation", "on_illegal")


class Game:
    """The `Rules`, what an episode is, and how seats observe and act. Not to be changed once made.

    `others` names the caller's own keywords, so that a mistyped one gets the right suggestion.
    """

    def __init__(
        self,
        others: Sequence[str] = (),
        /,
        *,
        rules: Rules | None = None,
        episode: str = "hand",
        max_hands: int | None = None,
        stack_range: Sequence[int] | None = None,
        actions: str = "menu",
        bet_sizes: BetSizes | None = None,
        observation: str | Encoder = "vector",
        on_illegal: str = "check-fold",
        **settings: Any,
    ) -> None:
        for name in settings:
            if name not in SETTINGS:
                raise unknown("setting", name, (*SETTINGS, *KEYWORDS, *others))
        if rules is not None and (settings or not isinstance(rules, Rules)):
            raise InputError(
                f"Give rules as a Rules or as keywords, not as {quote(rules)} with {quote(settings)}."
            )
        if stack_range is not None and "stack" in settings:
            raise InputError("stack and stack_range contradict each other. Give only one of the two.")
        self.rules = rules or Rules(**settings)
        self.episode = one_of("episode", episode, EPISODES)
        if max_hands is not None and episode != "match":
            raise InputError(
                f"max_hands={quote(max_hands)} belongs to episode='match'. Set that, or leave it out."
            )
        default_hands = DEFAULT_MAX_HANDS if episode == "match" else 1
        self.max_hands = whole_number(
            "max_hands", default_hands if max_hands is None else max_hands, 1, 2**62
        )
        self.stack_range = None if stack_range is None else _checked_range(stack_range)
        self.on_illegal = one_of("on_illegal", on_illegal, ON_ILLEGAL)
        self.encoder = get_encoder(observation)
        stacks = [self.stack_range[1]] * self.num_players if self.stack_range else self.rules.stacks
        self.actions = Actions(actions, bet_sizes, sum(stacks) if episode == "match" else max(stacks))

        self.record = np.zeros(1, GAME)  # the game as the kernels read it
        self.record["rules"] = rules_record(self.rules)
        self.record["actions"] = self.actions.record
        self.record["match"] = episode == "match"
        self.record["max_hands"] = self.max_hands
        self.record["stack_low"], self.record["stack_high"] = self.stack_range or (0, 0)
        self.record["on_illegal"] = ON_ILLEGAL.index(on_illegal)

    @property
    def num_players(self) -> int:
        return self.rules.num_players

    def settings(self) -> dict[str, Any]:
        """Keywords that make the same game again. With a built-in encoding they are plain data."""
        settings = {name: getattr(self.rules, name) for name in SETTINGS}
        if self.stack_range:
            del settings["stack"]
        settings |= {
            "episode": self.episode,
            "max_hands": self.max_hands if self.episode == "match" else None,
            "stack_range": self.stack_range,
            "actions": self.actions.kind,
            "bet_sizes": self.actions.bet_sizes if self.actions.kind == "menu" else None,
            "observation": self.encoder.name if self.encoder.name in ENCODINGS else self.encoder,
            "on_illegal": self.on_illegal,
        }
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in settings.items()
            if value is not None
        }


def _checked_range(stack_range: Any) -> tuple[int, int]:
    if not isinstance(stack_range, list | tuple | np.ndarray) or np.array(stack_range, object).shape != (2,):
        raise InputError(f"stack_range must be (low, high) in chips, not {quote(stack_range)}.")
    low = whole_number("The low end of stack_range", stack_range[0], 1, MAX_CHIPS)
    return low, whole_number("The high end of stack_range", stack_range[1], low, MAX_CHIPS)
