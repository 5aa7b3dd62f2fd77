"""The settings that every environment takes, checked against each other."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.core.dealer import rules_record
from holdem_env.core.levels import tournament_record
from holdem_env.core.rules import SETTINGS, Rules
from holdem_env.core.table import STREETS
from holdem_env.encoding.actions import actions_for
from holdem_env.encoding.context import Context
from holdem_env.encoding.encoders import BuiltInEncoder, encoder_for
from holdem_env.encoding.menu import ON_ILLEGAL
from holdem_env.ranges.subgame import Subgame, subgame_rules
from holdem_env.sim.episodes import GAME
from holdem_env.sim.keywords import DEFAULT_MAX_HANDS, DEFAULT_SERIES_HANDS, Keywords
from holdem_env.sim.subgames import check_fits_subgame
from holdem_env.support.errors import InputError, quote
from holdem_env.support.settings import check_names, declared

EPISODES = declared(Keywords)["episode"].choices
KEYWORDS = tuple(declared(Keywords))
_DEFAULT_HANDS = {"hand": 1, "match": DEFAULT_MAX_HANDS, "series": DEFAULT_SERIES_HANDS}


class Game:
    """The `Rules`, what an episode is, and how seats observe and act. Not to be changed once made.

    Args:
        others: The caller's own keywords, so that a mistyped one gets the right suggestion.
        rules: The table's rules, in place of giving them as keywords.
        **settings: Any fields of `Rules`, and any of the settings that the manual lists for environments.

    Attributes:
        rules: The table's `Rules`. In a tournament they are those of the first level.
        levels: The `Rules` of each level.
        subgame: The `Subgame`, or None.
        keywords: The other settings, checked.
        actions: The `Actions` that number the moves.
        encoder: What turns views into observations.

    Raises:
        InputError: A setting is unknown or out of bounds, or contradicts another.
    """

    def __init__(self, others: Sequence[str] = (), /, *, rules: Rules | None = None, **settings: Any) -> None:
        keywords = {name: settings.pop(name) for name in KEYWORDS if name in settings}
        check_names("setting", settings, (*SETTINGS, *KEYWORDS, *others))
        if rules is not None and (settings or not isinstance(rules, Rules)):
            raise InputError(
                f"Give rules as a Rules or as keywords, not as {quote(rules)} with {quote(settings)}."
            )
        if keywords.get("stack_range") is not None and "stack" in settings:
            raise InputError("stack and stack_range contradict each other. Give only one of the two.")
        rules = rules or Rules(**settings)
        self.keywords = given = Keywords(**keywords)
        self.subgame = None if given.subgame is None else Subgame.load(given.subgame)
        sizes: Any = given.bet_sizes
        if self.subgame:
            check_fits_subgame(self.subgame, settings | keywords)
            rules = subgame_rules(self.subgame, rules)
            if sizes is None and given.actions == "menu" and not rules.shape.is_limit:
                sizes = self.subgame.bet_sizes
        self.levels = given.levels(rules)
        self.rules = self.levels[0]
        self.episode, self.stack_range, self.on_illegal = given.episode, given.stack_range, given.on_illegal
        self.max_hands = given.max_hands or _DEFAULT_HANDS[self.episode]
        self.encoder = encoder_for(self.rules, given.observation)
        stacks = [self.stack_range[1]] * self.num_players if self.stack_range else self.rules.stacks
        most = sum(stacks) if self.episode == "match" else max(stacks)
        self.actions = actions_for(self.rules, given.actions, sizes, most)
        self.record = self._as_record()

    def _as_record(self) -> np.ndarray:
        """The game as the kernels read it."""
        record = np.zeros(1, GAME)
        record["rules"], record["actions"] = rules_record(self.rules), self.actions.record
        record["episode"], record["max_hands"] = EPISODES.index(self.episode), self.max_hands
        record["stack_low"], record["stack_high"] = self.stack_range or (0, 0)
        record["on_illegal"] = ON_ILLEGAL.index(self.on_illegal)
        if self.episode == "match":
            record["tournament"] = tournament_record(self.keywords, self.rules)
        if self.subgame:
            record["first_street"], record["pot"] = STREETS.index(self.subgame.street), self.subgame.pot
            record["deals"] = self.subgame.record
        return record

    @property
    def num_players(self) -> int:
        """The seats at the table."""
        return self.rules.num_players

    @functools.cached_property
    def context(self) -> Context:
        """Internal. What every view knows of the game."""
        ranges = self.subgame.ranges if self.subgame else ()
        return Context(self.levels, tuple(self.keywords.payouts or ()), ranges)

    def settings(self) -> dict[str, Any]:
        """Describes the game, defaults included.

        Returns:
            Keywords that make the same game again. With a built-in encoding they are plain data.
        """
        settings = {name: getattr(self.rules, name) for name in SETTINGS} | vars(self.keywords)
        settings |= {
            "stack": None if self.stack_range or self.subgame else self.rules.stack,
            "max_hands": None if self.episode == "hand" else self.max_hands,
            "subgame": self.subgame and self.subgame.to_dict(),
            "bet_sizes": self.actions.bet_sizes if self.actions.kind == "menu" else None,
            "observation": self.encoder.name if isinstance(self.encoder, BuiltInEncoder) else self.encoder,
        }
        return {name: _as_lists(value) for name, value in settings.items() if value is not None}


def _as_lists(value: Any) -> Any:
    return [_as_lists(entry) for entry in value] if isinstance(value, tuple) else value


# `help(Game)` lists the keywords, as it would if they were written out.
*_named, _rest = inspect.signature(Game.__init__).parameters.values()
_named += inspect.signature(Keywords).parameters.values()
Game.__init__.__signature__ = inspect.Signature([*_named, _rest])  # type: ignore[attr-defined]
