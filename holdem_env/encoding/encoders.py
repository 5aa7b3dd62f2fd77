"""Encoders turn views into observations: the built-in ones, and a user's own behind a check."""

import copy
import functools
import importlib
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from holdem_env.core.rules import Rules
from holdem_env.core.table import VARIANT_NAMES
from holdem_env.encoding.seen import Seen, TrustedSeen
from holdem_env.encoding.views import Views, seen_of, views_of
from holdem_env.support.copying import LARGEST_HALF
from holdem_env.support.errors import InputError, one_of, quote, whole_number
from holdem_env.support.jit import bind

ENCODINGS = ("vector", "planes", "tokens", "strength")  # These fit every game.
BUILT_IN_ENCODINGS = (*ENCODINGS, "compact")
CARDS_ON_TABLE = np.empty((0, 2), np.int8)  # Tells a kernel to read each observer's cards from its table.


class Encoder(Protocol):
    """What a user's own encoder needs.

    Attributes:
        name: Tells it from all other encoders in a policy file.
        version: Rises whenever its numbers change.
        space: The Box of one observation.
    """

    name: str
    version: int
    space: spaces.Box

    def encode(self, views: Views) -> np.ndarray:
        """Turns views into observations.

        Args:
            views: A batch of views, which hold no hidden card.

        Returns:
            An array of shape `(len(views), *space.shape)`.
        """
        ...


def _labelled(space: spaces.Box, encoder: Any) -> spaces.Box:
    """A copy of a space that names its encoding. A saved model keeps it, and `from_sb3` reads it."""
    space = copy.copy(space)
    vars(space)["holdem_encoding"] = {"name": encoder.name, "version": encoder.version}
    return space


class BuiltInEncoder:
    """An encoding written by a kernel. `slices` names the parts of its first axis; in "tokens", its last."""

    def __init__(self, name: str) -> None:
        module = importlib.import_module(f"holdem_env.encoding.{name}")
        self.name = name
        self.version: int = module.VERSION
        self.slices: dict[str, slice] = dict(module.SLICES)
        self.space: spaces.Box = _labelled(spaces.Box(np.zeros_like(module.HIGH), module.HIGH), self)
        self.kernel = module.write  # (tables, rows, seats, hole, out), with a flat row of `out` per observer
        self._size = module.HIGH.size
        self._check_game = getattr(module, "check_game", None)  # An encoding for every game has none.

    def __reduce__(self) -> tuple[Any, ...]:
        return BuiltInEncoder, (self.name,)

    def encode(self, views: Views) -> np.ndarray:
        if self._check_game:
            tables = seen_of(views).tables
            for variant in np.unique(tables["variant"]):
                self._check_game(VARIANT_NAMES[variant], tables["max_raises"].max())
        return self._write(seen_of(views), views.hole.astype(np.int8), None)

    def observe(self, seen: Seen, out: np.ndarray | None = None) -> np.ndarray:
        """Encodes straight from tables in play, into `out` if that is given."""
        return self._write(seen_of(seen), CARDS_ON_TABLE, out)

    def _bind(
        self, seen: TrustedSeen, out: np.ndarray, hole: np.ndarray = CARDS_ON_TABLE
    ) -> Callable[[], object]:
        """`observe`, for the same arrays again and again."""
        return bind(self.kernel, *seen, hole, out.reshape(len(seen.rows), self._size))

    def _write(self, seen: Seen, hole: np.ndarray, out: np.ndarray | None) -> np.ndarray:
        if out is None:
            out = np.empty((len(seen.rows), *self.space.shape), np.float32)
        self.kernel(*seen, hole, out.reshape(len(seen.rows), self._size))
        return out


class CheckedEncoder:
    """A user's encoder, whose every output is held against its space."""

    def __init__(self, encoder: Encoder) -> None:
        missing = [part for part in ("name", "version", "space", "encode") if not hasattr(encoder, part)]
        if missing:
            raise InputError(
                f"observation must be one of {', '.join(BUILT_IN_ENCODINGS)}, or an encoder with name, "
                f"version, space and encode(views). {quote(encoder)} has no {', '.join(missing)}."
            )
        if not isinstance(encoder.space, spaces.Box):
            raise InputError(
                f"The space of the encoder {quote(encoder.name)} must be a Box, not {encoder.space}."
            )
        # A policy file holds only the name and the version, so they must tell the encoder from all others.
        # Users' encoders may have had a name since before it was built in.
        if not isinstance(encoder.name, str) or encoder.name in ENCODINGS:
            raise InputError(
                f"An encoder cannot be named {quote(encoder.name)}. Give it a text that is not built in."
            )
        self.name = encoder.name
        self.version = whole_number("An encoder's version", encoder.version, 0)
        self.space = _labelled(encoder.space, self)
        self._encoder = encoder

    def encode(self, views: Views) -> np.ndarray:
        seen_of(views)
        observations, space = np.asarray(self._encoder.encode(views)), self.space
        if observations.shape != (len(views), *space.shape):
            fault = f"the shape {observations.shape}, where {(len(views), *space.shape)} was due"
        elif not np.can_cast(observations.dtype, space.dtype, "same_kind"):
            fault = f"the type {observations.dtype}, where {space.dtype} was due"
        else:
            if np.issubdtype(space.dtype, np.floating):  # Bounds were rounded too. Whole numbers would wrap.
                observations = observations.astype(space.dtype)
            outside = ~((space.low <= observations) & (observations <= space.high))
            if not outside.any():
                return observations.astype(space.dtype)
            fault = f"the value {observations[outside][0]}, which is outside the bounds"
        raise InputError(f"The encoder {quote(self.name)} does not fit its space {space}: it gave {fault}.")

    def observe(self, seen: Seen, out: np.ndarray | None = None) -> np.ndarray:
        observations = self.encode(views_of(seen))
        if out is None:
            return observations
        out[...] = observations
        return out

    def _bind(self, seen: TrustedSeen, out: np.ndarray) -> Callable[[], object]:
        return functools.partial(self.observe, seen, out)


AnyEncoder = BuiltInEncoder | CheckedEncoder


def get_encoder(observation: "str | Encoder | AnyEncoder" = "vector") -> AnyEncoder:
    """Finds an encoder.

    >>> get_encoder("vector").space.shape, get_encoder("vector").slices["street"]
    ((320,), slice(0, 4, None))

    Args:
        observation: The name of a built-in encoding, or a user's own `Encoder`.

    Returns:
        The built-in encoder, or the user's behind a check of every output against its space.

    Raises:
        InputError: The name is unknown, or the object is not a whole `Encoder`.
    """
    if isinstance(observation, str):
        return BuiltInEncoder(one_of("observation", observation, BUILT_IN_ENCODINGS))
    return observation if isinstance(observation, AnyEncoder) else CheckedEncoder(observation)


def space_in(encoder: AnyEncoder, dtype: Any) -> spaces.Box:
    """The space of an encoder's observations as `dtype`: None for its own, "float32" or "float16"."""
    if dtype is None:
        return encoder.space
    name = np.dtype(dtype).name if isinstance(dtype, type | np.dtype) else dtype
    if one_of("observation_dtype", name, ("float32", "float16")) == encoder.space.dtype:
        return encoder.space
    if not isinstance(encoder, BuiltInEncoder):
        raise InputError(
            f"observation_dtype={name!r} is for the built-in encodings. Leave it out, and give the space of "
            f"the encoder {quote(encoder.name)} that dtype."
        )
    high = np.minimum(encoder.space.high, LARGEST_HALF).astype(np.float16)
    return _labelled(spaces.Box(np.zeros_like(high), high, dtype=np.float16), encoder)


def encoder_for(rules: Rules, observation: "str | Encoder | AnyEncoder") -> AnyEncoder:
    """`get_encoder`, which also refuses an encoding that has no meaning under `rules`."""
    encoder = get_encoder(observation)
    if isinstance(encoder, BuiltInEncoder) and encoder._check_game:
        encoder._check_game(rules.variant, max(rules.raise_caps))
    return encoder
