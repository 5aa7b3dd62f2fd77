"""Takes back a step that a user's encoder fails, which shows only once the moves have been made."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.encoding.encoders import CheckedEncoder
from holdem_env.envs.batch import Batch

Undo = contextlib.AbstractContextManager[None]

_NO_NEED = contextlib.nullcontext()


def undone_on_error(batch: Batch, *owners: object) -> Undo:
    """If the block raises, `batch` and the attributes of `owners` go back to what they were.

    Listeners hear of hands only once the block has ended well. Built-in encodings cannot fail, so with those
    this does nothing.
    """
    return _undone_on_error(batch, owners) if isinstance(batch.game.encoder, CheckedEncoder) else _NO_NEED


@contextlib.contextmanager
def _undone_on_error(batch: Batch, owners: tuple[object, ...]) -> Iterator[None]:
    # Kernels are bound to the arrays, so each is refilled and never replaced.
    parts: list[Any] = [vars(owner) for owner in (batch, batch.logs, *owners)]
    values = [value for attributes in parts for value in attributes.values()]
    parts += [value for value in values if isinstance(value, dict)]
    parts += [value.reshape(-1).view(np.uint8) for value in values if isinstance(value, np.ndarray)]
    saved = [part.copy() for part in parts]
    listeners, ended = batch.logs.listeners, list[Hand]()
    batch.logs.listeners = [ended.append] if listeners else []
    try:
        yield
    except BaseException:
        for part, before in zip(parts, saved, strict=True):
            if isinstance(part, dict):
                part.clear()
                part.update(before)
            else:
                part[...] = before
        raise
    batch.logs.listeners = listeners
    for listener in listeners:
        for hand in ended:
            listener(hand.copy())
