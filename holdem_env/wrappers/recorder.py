"""Records the hands of any environment as PHH."""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

from holdem_env.core.hand import Hand
from holdem_env.history import HandWriter, to_phh
from holdem_env.support.errors import InputError, quote, whole_number

Env = TypeVar("Env")


class _Recorder:
    """A listener that can be pickled with its environment."""

    def __init__(self, writer: HandWriter, every: int) -> None:
        self._writer, self._every, self._seen = writer, every, 0

    def __call__(self, hand: Hand) -> None:
        self._seen += 1
        if (self._seen - 1) % self._every == 0:
            self._writer.write(hand)


def record_hands(
    env: Env,
    path: str | os.PathLike[str],
    *,
    seat: int | None = None,
    players: Sequence[str] | None = None,
    every: int = 1,
    **fields: Any,
) -> Env:
    """Makes an environment add each hand that ends to a `.phhs` file, within the step that ends it.

    Args:
        env: One of this package's environments, wrapped or not.
        path: The file.
        seat: Records only the cards that this seat saw. The default is all cards.
        players: A name for each seat.
        every: Keeps one hand in this many.
        **fields: More fields for each hand, as for `holdem_env.history.to_phh`.

    Returns:
        The same environment.

    Raises:
        InputError: The environment is not of this package, or an argument does not fit its hands.
    """
    inner: Any = getattr(env, "unwrapped", None)
    if not hasattr(inner, "on_hand_over"):
        raise InputError(
            f"{quote(env)} is not an environment of this package. If it is a library's batch of them, "
            "record each one inside it, to a file of its own."
        )
    every = whole_number("every", every, 1)
    to_phh(Hand(inner.game.rules, seed=0), seat, players=players, **fields)  # Fails now, not in mid-step.
    inner.on_hand_over(_Recorder(HandWriter(path, seat, players=players, **fields), every))
    return env
