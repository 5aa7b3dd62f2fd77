"""Menus of bets and raises that differ by street."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import STREETS
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.support.errors import one_of

Sizes = Sequence[float | str]
SizesByStreet = Sizes | Mapping[str, Sizes]


class StreetSizes:
    """A menu for a tree: fold, check or call, some fractions of the pot, and all-in.

    Its moves are those of an environment with the same `bet_sizes`.

    Args:
        bets: The sizes of a street's first bet: a list, or a list for each of some streets.
        raises: The sizes of a raise, given in the same way. By default they are the street's bets.
        default: The bets on a street that `bets` leaves out.

    Raises:
        InputError: A size or a street cannot be used.

    >>> StreetSizes([0.5], raises={"preflop": [1, 2]})(Hand())
    [-1, -2, 60, 100, 1000]
    """

    def __init__(
        self,
        bets: SizesByStreet | None = None,
        raises: SizesByStreet | None = None,
        default: Sizes = (0.5, 1),
    ) -> None:
        self._bets = _by_street(bets, dict.fromkeys(STREETS, Actions("menu", default)))
        self._raises = _by_street(raises, self._bets)

    def __call__(self, hand: Hand) -> list[int]:
        return moves_on_menu((self._raises if any(hand.bets) else self._bets)[hand.street], hand)

    def to_dict(self) -> dict[str, Any]:
        """The arguments that make this menu, as plain values."""
        menus = {"bets": self._bets, "raises": self._raises}
        return {
            name: {street: list(menu[street].bet_sizes) for street in menu} for name, menu in menus.items()
        }


def moves_on_menu(actions: Actions, hand: Hand) -> list[int]:
    """The move of each action that is open to whoever is due."""
    seen = TrustedSeen(hand.record, np.zeros(1, np.int64), np.array([hand.actor]))
    return [move for move in actions.moves(seen)[0].tolist() if move != NO_MOVE]


def _by_street(sizes: SizesByStreet | None, default: dict[str, Actions]) -> dict[str, Actions]:
    if sizes is None:
        return default
    given = sizes if isinstance(sizes, Mapping) else dict.fromkeys(STREETS, sizes)
    return default | {one_of("street", street, STREETS): Actions("menu", given[street]) for street in given}
