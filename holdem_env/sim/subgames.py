"""A subgame among the settings of a game."""

from typing import Any

import numpy as np

from holdem_env.core.cards import UNKNOWN, format_cards, parse_cards
from holdem_env.ranges.deals import deals_record
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.ranges.subgame import Subgame
from holdem_env.support.errors import InputError, quote


def check_fits_subgame(subgame: Subgame, settings: dict[str, Any]) -> None:
    """Refuses a keyword that the subgame has already decided otherwise."""
    decided: dict[str, Any] = {"stack": subgame.stack + subgame.pot // 2, "stack_range": None}
    for name, value in decided.items():
        if settings.get(name) is not None and not np.array_equal(settings[name], value):
            raise InputError(
                f"{name}={quote(settings[name])} contradicts the subgame, which sets the stacks."
            )
    if settings.get("episode") == "match":
        raise InputError(
            "episode='match' has no meaning in a subgame, whose stacks are the same in every hand. "
            "Use episode='series'."
        )


def deals_around(subgame: Subgame, hole: np.ndarray, board: np.ndarray) -> np.ndarray:
    """The subgame's deals that fit chosen cards. `hole` has the first player's first.

    A holding that is chosen whole need not be in its range.
    """
    given = parse_cards(subgame.board or "")
    clashes = [card for card, chosen in zip(given, board, strict=False) if chosen not in (UNKNOWN, card)]
    clashes += [card for card in given if card in hole or card in board[len(given) :]]
    if clashes:
        raise InputError(
            f"The chosen cards contradict the {format_cards(clashes[:1])} of the subgame's board, "
            f"{subgame.board}. Leave that card where it is."
        )
    weights = []
    for own, other, hands in zip(hole, hole[::-1], subgame.live_ranges, strict=True):
        known = np.count_nonzero(own != UNKNOWN)
        fits = (np.isin(HOLDINGS, own).sum(axis=1) == known) & ~np.isin(HOLDINGS, [*other, *board]).any(
            axis=1
        )
        weights.append(fits * (1.0 if known == 2 else hands.weights))
    if (
        all(part.any() for part in weights)
        and (deals := deals_record(given, *weights))["running_weight"][0, 0, -1]
    ):
        return deals
    raise InputError(
        "The chosen cards leave no deal within the subgame's ranges. Choose both holdings, or others."
    )
