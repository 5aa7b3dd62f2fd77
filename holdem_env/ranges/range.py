"""A weight for each holding."""

from typing import Any

import numpy as np

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.hand_names import mask_of
from holdem_env.ranges.holdings import HOLDING_MASKS, HOLDING_OF, HOLDINGS
from holdem_env.ranges.notation import parse_range
from holdem_env.support.errors import InputError, quote


class Range:
    """The holdings that a player may have, each with a weight. `str` gives text that reads back the same.

    Args:
        hands: Text such as "QQ+,AKs:0.5", another range, or 1,326 weights from 0 to 1 in the order of
            `holdem_env.ranges.holdings.HOLDINGS`.

    Attributes:
        weights: The 1,326 weights, read-only.
        holdings: The numbers of the holdings that have any weight, in the order written.

    Raises:
        InputError: The text or the weights cannot be used, or no holding has any weight.

    >>> hands = Range("QQ+,AKs:0.5")
    >>> len(hands), hands["AsKs"], hands["AK"], len(hands.without("As"))
    (22, 0.5, 0.125, 18)
    """

    weights: np.ndarray
    holdings: np.ndarray

    def __init__(self, hands: Any) -> None:
        self._text = str(hands) if isinstance(hands, str | Range) else None
        if isinstance(hands, Range):
            self.weights, self.holdings = hands.weights, hands.holdings
        elif isinstance(hands, str):
            written = parse_range(hands)
            self.holdings = HOLDING_OF[tuple(np.array(list(written)).T)]
            self.weights = np.zeros(len(HOLDINGS))
            self.weights[self.holdings] = list(written.values())
        else:
            self.weights = _checked_weights(hands)
            self.holdings = np.flatnonzero(self.weights)
        self.weights.flags.writeable = self.holdings.flags.writeable = False

    def without(self, cards: str) -> "Range":
        """The range that is left once some cards are seen elsewhere.

        Args:
            cards: Those cards, such as "KsTh7s".

        Returns:
            A new range.

        Raises:
            InputError: Every holding has one of the cards.
        """
        weights = self.weights * (HOLDING_MASKS & mask_of(parse_cards(cards)) == 0)
        if not weights.any():
            raise InputError(f"Every hand in {quote(str(self))} holds a card of {quote(cards)}. Widen it.")
        return Range(weights)

    def __getitem__(self, hands: str) -> float:
        """The weight of a holding such as "AsKd", or the mean weight of several such as "AKs"."""
        return float(self.weights[Range(hands).holdings].mean())

    def __contains__(self, hands: str) -> bool:
        return bool(self.weights[Range(hands).holdings].all())

    def __iter__(self) -> Any:
        return map(format_cards, HOLDINGS[self.holdings].tolist())

    def __len__(self) -> int:
        return len(self.holdings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Range) and np.array_equal(self.weights, other.weights)

    def __hash__(self) -> int:
        return hash(self.weights.tobytes())

    def __str__(self) -> str:
        terms = zip(self, self.weights[self.holdings].tolist(), strict=True)
        return self._text or ",".join(
            cards if weight == 1 else f"{cards}:{weight}" for cards, weight in terms
        )

    def __repr__(self) -> str:
        return f"Range({quote(str(self))})"


def _checked_weights(given: Any) -> np.ndarray:
    weights = np.asarray(given) if hasattr(given, "__len__") and len(given) == len(HOLDINGS) else np.zeros(0)
    if weights.shape != (len(HOLDINGS),) or weights.dtype.kind not in "biuf":
        raise InputError(
            f"A hand or range must be text such as 'AsKd' or 'QQ+,AKs', or 1,326 weights, not {quote(given)}."
        )
    if not 0 <= weights.min() <= weights.max() <= 1 or not weights.any():
        raise InputError(
            f"A range's weights must be from 0 to 1, and not all 0. These are from {weights.min()} to "
            f"{weights.max()}."
        )
    return np.abs(weights.astype(np.float64))  # A -0 would change the hash.
