"""A trained policy that runs on NumPy alone, and the file that holds it."""

import functools
import itertools
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from holdem_env.agents.base import Agent, BoundPolicy, check_variant, check_views, wrong_variant
from holdem_env.agents.menus import checked_menu, masked_softmax, open_actions
from holdem_env.agents.split_network import Layers, SplitNetwork, can_split
from holdem_env.core.moves import NO_MOVE, SHOW
from holdem_env.core.rules import Rules
from holdem_env.core.table import MAX_SEATS, OUT, VARIANT_NAMES, board_size
from holdem_env.encoding.actions import Actions, menu_fields, menu_from_fields
from holdem_env.encoding.encoders import BUILT_IN_ENCODINGS, BuiltInEncoder, Encoder, get_encoder
from holdem_env.encoding.menu import write_menus
from holdem_env.encoding.views import TrustedSeen, Views, seen_of
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.files import check_version, file_path, write_atomically
from holdem_env.support.jit import bind, kernel

FORMAT = "holdem-policy"
FORMAT_VERSION = 1
MODULE = "module"  # The architecture of a user's own `torch.nn.Module`.
ACTIVATIONS = ("relu", "tanh")
# Of the ranges in `trained_for`.
_UNITS = {"players": "players", "stack_bb": "big blinds", "board_cards": "board cards"}
_ZERO = np.zeros((), np.float32)  # NumPy takes longer to convert a plain 0 than to use it.
_CHUNK = 1024  # Rows at a time, so that the layers' outputs stay in the cache.
_FEWEST_TO_SPLIT = 256  # Fewer views do not repay the copying of the weights.


class Network(Agent):
    """A multilayer perceptron from a flattened observation to a logit for each action.

    Args:
        layers: For each layer, a weight of shape (outputs, inputs) and a bias, as PyTorch keeps them.
        activation: "relu" or "tanh", between the layers.
        observation: The encoding that the first layer takes, by name or as an encoder.
        actions: What the last layer gives logits for: an `Actions`, or a kind such as "push-fold". The
            default is the variant's default menu.
        variant: The game that it was trained for. It refuses any other. The default is that of `actions`
            if they are an environment's, and otherwise "no-limit".
        trained_for: May give the ranges `players`, `stack_bb` and `board_cards`, outside which the agent
            warns once, and `mucks`, without which it always shows its cards.
        name: The agent's name in results.

    Raises:
        InputError: The layers do not lead from the observation to the actions, a weight is not finite, or
            the actions are continuous.
    """

    _default_name = "network"
    variant = "no-limit"  # of one that was pickled without it

    def __init__(
        self,
        layers: Layers,
        *,
        activation: str = "relu",
        observation: str | Encoder = "vector",
        actions: Actions | str | None = None,
        variant: str | None = None,
        trained_for: dict[str, Any] | None = None,
        name: str = _default_name,
    ) -> None:
        try:
            self.trained_for = dict(trained_for or {})
        except (TypeError, ValueError):
            raise InputError(
                f"trained_for must be a dict such as {{'players': (2, 6)}}, not {quote(trained_for)}."
            ) from None
        self.layers = _as_arrays(layers)
        self.activation = one_of("activation", activation, ACTIVATIONS)
        if variant is None:
            variant = getattr(actions, "variant", None) or "no-limit"
        self.variant = one_of("variant", variant, VARIANT_NAMES)
        self.encoder, self.actions = get_encoder(observation), checked_menu(actions, variant)
        self.name = name
        self._warned = False
        self._check()

    def _check(self) -> None:
        if not self.actions.is_discrete:
            raise InputError("A Network needs discrete actions. Use from_function for 'continuous'.")
        self._check_layers()
        for key in _UNITS:
            span = np.asarray(self.trained_for.get(key, (0, 0)))
            if span.shape != (2,) or span.dtype.kind not in "iuf":
                raise InputError(
                    f"trained_for[{key!r}] must be (low, high), not {quote(self.trained_for[key])}."
                )

    def _check_layers(self) -> None:
        widths = [int(np.prod(self.encoder.space.shape)), *(bias.size for _, bias in self.layers)]
        due = [((outputs, inputs), (outputs,)) for inputs, outputs in itertools.pairwise(widths)]
        shapes = [(weight.shape, bias.shape) for weight, bias in self.layers]
        if not shapes or shapes != due or widths[-1] != self.actions.count:
            raise InputError(
                f"Layers of the shapes {[shape for shape, _ in shapes]} do not lead from the "
                f"{widths[0]} numbers of {quote(self.encoder.name)} to {self.actions.count} actions."
            )
        if not all(np.isfinite(array).all() for layer in self.layers for array in layer):
            raise InputError("The network holds NaN or infinite weights. Use an earlier checkpoint.")

    def check_rules(self, rules: Rules) -> None:
        """Refuses any variant but its own.

        Args:
            rules: The table's settings.

        Raises:
            InputError: The network was trained for another variant.
        """
        if rules.variant != self.variant:
            raise wrong_variant(self.name, self.variant, rules.variant)

    def logits(self, observations: np.ndarray) -> np.ndarray:
        """Runs the network.

        Args:
            observations: A batch in the agent's encoding.

        Returns:
            A float32 array of shape (observations, actions). No mask is applied.

        Raises:
            InputError: The observations have another size.
        """
        inputs = self.layers[0][0].shape[1]
        batch = np.asarray(observations)
        if batch.ndim == 0 or batch.dtype.kind not in "biuf" or batch.size != len(batch) * inputs:
            raise InputError(
                f"logits takes a batch of observations of {inputs} numbers each, not {quote(observations)}."
            )
        logits = np.empty((len(batch), self.actions.count), np.float32)
        for start in range(0, len(batch), _CHUNK):
            chunk = batch[start : start + _CHUNK]
            logits[start : start + _CHUNK] = self._forward(
                chunk.reshape(len(chunk), -1).astype(np.float32, copy=False)
            )
        return logits

    def _forward(self, hidden: np.ndarray) -> np.ndarray:
        for weight, bias in self.layers[:-1]:
            hidden = hidden.dot(weight.T)
            hidden += bias
            if self.activation == "relu":
                np.maximum(hidden, _ZERO, out=hidden)
            else:
                np.tanh(hidden, out=hidden)
        return hidden @ self.layers[-1][0].T + self.layers[-1][1]

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The softmax of the logits over the legal actions.

        Args:
            views: The spots to answer.

        Returns:
            The move of each action, or 0 where it is masked, and its probability. Both are (views, actions).

        Raises:
            InputError: `views` is not a `Views`, or shows another variant.
        """
        check_views(views)
        (moves, legal), (tables, rows, seats) = self._open_moves(views), seen_of(views)
        # Many holdings at each spot, as `with_hole` makes them, share the spot's part of the work.
        if len(views) >= max(2 * len(tables), _FEWEST_TO_SPLIT) and (split := self._split()):
            _, firsts, spots = np.unique(rows * MAX_SEATS + seats, return_index=True, return_inverse=True)
            logits = split.logits(
                split.spot_sums(views[firsts]), spots, split.card_sums(views), np.arange(len(views))
            )
        else:
            logits = self.logits(self.encoder.encode(views))
        return moves, masked_softmax(logits, legal)

    def _split(self) -> SplitNetwork | None:
        is_plain = "logits" not in vars(self) and type(self).logits is Network.logits
        fits = is_plain and can_split(self.layers, self.activation, self.encoder)
        return SplitNetwork(self.layers, self.encoder) if fits else None

    def _open_moves(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The move of each action, and whether the network may take it."""
        check_variant(self, self.variant, views)
        if not self._warned:
            self._warn_if_untrained(*_first_untrained(*seen_of(views), self._spans()))
        moves = self.actions.moves(views)
        legal = open_actions(moves)
        if not self.trained_for.get("mucks"):
            legal[:, 0] &= moves[:, 1] != SHOW
        return moves, legal

    def _bind(self, seen: TrustedSeen, hole: np.ndarray) -> BoundPolicy | None:
        has_own_logits = "logits" in vars(self) or type(self).logits is not Network.logits
        if has_own_logits or not isinstance(self.encoder, BuiltInEncoder):
            return None
        moves, shares = np.zeros((1, self.actions.count), np.int64), np.zeros((1, self.actions.count))
        logits, observed = (
            np.zeros(shares.shape, np.float32),
            np.zeros(self.layers[0][0].shape[1], np.float32),
        )
        untrained, encode = (
            bind(_first_untrained, *seen, self._spans()),
            self.encoder._bind(seen, observed, hole),
        )
        offer = bind(write_menus, *seen, self.actions.record, moves)
        weigh = bind(_softmax, moves[0], logits[0], bool(self.trained_for.get("mucks")), shares[0])

        def answer() -> None:
            self._warn_if_untrained(*untrained(), depth=3)
            offer(), encode()
            logits[:] = self._forward(observed)
            weigh()

        return answer, moves, shares

    def _spans(self) -> np.ndarray:
        return np.array([self.trained_for.get(key, (0, np.inf)) for key in _UNITS], np.float64)

    def _warn_if_untrained(self, index: int, value: float, *, depth: int = 4) -> None:
        if index >= 0 and not self._warned:
            self._warned, (low, high) = True, self._spans()[index]
            span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
            warnings.warn(
                f"The agent {quote(self.name)} was trained for {span} {list(_UNITS.values())[index]}, not "
                f"{value:g}. It plays legally here, but may play badly.",
                stacklevel=depth,
            )

    def save(self, path: str | Path) -> None:
        """Writes a policy file, which `holdem_env.agents.load` reads.

        Args:
            path: The file. One that exists is replaced whole.

        Raises:
            InputError: `path` names no file, or `trained_for` holds something that JSON cannot.
            OSError: The file cannot be written.
        """
        write_atomically(file_path(path, "policy.safetensors"), safetensors.numpy.save(*self.file_contents()))

    def file_contents(self) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        """What `save` writes.

        Returns:
            The tensors and the metadata of a policy file. A reader ignores any that are added to them.
        """
        tensors = {}
        for index, (weight, bias) in enumerate(self.layers):
            tensors[f"layers.{index}.weight"] = np.ascontiguousarray(weight)
            tensors[f"layers.{index}.bias"] = bias
        metadata = {
            "format_version": FORMAT_VERSION,
            "architecture": {"kind": "mlp", "layers": len(self.layers), "activation": self.activation},
            "encoding": {"name": self.encoder.name, "version": self.encoder.version},
            "menu": menu_fields(self.actions),
            "variant": self.variant,
            "trained_for": self.trained_for,
        }
        texts = {key: json.dumps(value, default=_as_json) for key, value in metadata.items()}
        return tensors, {"format": FORMAT} | texts

    @classmethod
    def load(cls, path: str | Path, observation: str | Encoder | None = None) -> "Network":
        """Reads a policy file.

        Args:
            path: The file. Its weights may be of 16, 32 or 64 bits, or bfloat16.
            observation: The encoder that it was trained on, if that is one of your own.

        Returns:
            The agent, named after the path.

        Raises:
            InputError: The file is damaged, is of a newer format, or needs another encoder.
        """

        def read_layers(file: Any, architecture: dict[str, Any]) -> Callable[..., Network]:
            if architecture["kind"] == MODULE:
                raise InputError(
                    f"It holds the weights of your own module {quote(architecture['class'])}, but no code. "
                    "Load it with agents.load(path, module=MyPolicy()). A command takes the name of a "
                    "function that does so, such as my_file:make_agent."
                )
            layers: Any = [
                [_tensor(file, path, f"layers.{index}.{part}") for part in ("weight", "bias")]
                for index in range(architecture["layers"])
            ]
            return functools.partial(cls, layers, activation=architecture["activation"])

        return read_policy(path, observation, read_layers)


def read_policy(
    path: str | Path,
    observation: str | Encoder | None,
    read_weights: Callable[[Any, dict[str, Any]], Callable[..., Network]],
) -> Network:
    """The agent of a policy file. `read_weights(file, architecture)` gives what makes it from keywords."""
    file_path(path, "policy.safetensors")
    try:
        with safetensors.safe_open(str(path), "numpy") as file:
            text = file.metadata() or {}
            if text.get("format") != FORMAT:
                raise InputError("It holds tensors, but no policy of this package.")
            check_version("policy file", json.loads(text["format_version"]), FORMAT_VERSION)
            architecture, encoding, menu, trained_for = (
                json.loads(text[key]) for key in ("architecture", "encoding", "menu", "trained_for")
            )
            one_of("architecture", architecture["kind"], ["mlp", MODULE])
            make = read_weights(file, architecture)
        return make(
            observation=matching_encoder(encoding["name"], encoding["version"], observation),
            actions=menu_from_fields(menu),
            variant=json.loads(text.get("variant", '"no-limit"')),
            trained_for=trained_for,
            name=str(path),
        )
    except InputError as error:
        raise InputError(f"Cannot use the policy file {str(path)!r}. {error}") from None
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{str(path)!r} is cut off, damaged or not a policy file ({type(error).__name__}: "
            f"{error}). Copy it again, or use the policy.safetensors of a run folder. "
            "Pickled models are never opened."
        ) from None


@kernel
def _first_untrained(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, spans: np.ndarray
) -> tuple[int, float]:
    """Which of `spans` the first of some views is outside, or -1, and its value."""
    for i in range(min(len(rows), 64)):
        table, players = tables[rows[i]], 0.0
        for seat in range(table.num_players):
            players += table.status[seat] != OUT
        stack_bb = table.starting_stack[seats[i]] / table.big_blind
        for index, value in enumerate((players, stack_bb, float(board_size(table)))):
            # Stacks drift in a match, so it is the table at the start of an episode that counts.
            if table.episode_hands == 0 and not spans[index, 0] <= value <= spans[index, 1]:
                return index, value
    return -1, 0.0


@kernel
def _softmax(moves: np.ndarray, logits: np.ndarray, mucks: bool, shares: np.ndarray) -> None:
    """What `policy` does for a batch, for one view."""
    top, total = -np.inf, 0.0
    for action in range(len(moves)):
        is_open = moves[action] != NO_MOVE and (action > 0 or mucks or moves[1] != SHOW)
        shares[action] = logits[action] if is_open else -np.inf
        top = max(top, shares[action])
    for action in range(len(moves)):
        shares[action] = np.exp(shares[action] - top)
        total += shares[action]
    for action in range(len(moves)):
        shares[action] /= total


def _tensor(file: Any, path: str | Path, name: str) -> np.ndarray:
    kind = file.get_slice(name).get_dtype()
    if kind == "BF16":  # NumPy lacks this type, which is the upper half of a float32.
        stored = dict(safetensors.deserialize(Path(path).read_bytes()))[name]
        return (np.frombuffer(stored["data"], "<u2").astype("u4") << 16).view("f4").reshape(stored["shape"])
    if kind.startswith("F") and kind not in ("F16", "F32", "F64"):
        raise InputError(f"Its weights are of the type {kind}. Save them as float32, float16 or bfloat16.")
    return file.get_tensor(name)


def _as_arrays(layers: Layers) -> list[tuple[np.ndarray, np.ndarray]]:
    try:
        return [(np.array(weight, np.float32), np.array(bias, np.float32)) for weight, bias in layers]
    except (TypeError, ValueError, RuntimeError):
        raise InputError(
            f"layers must list a (weight, bias) pair of NumPy arrays for each layer, not {quote(layers)}."
        ) from None


def _as_json(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"A policy file cannot hold {quote(value)}. Give trained_for numbers, text and lists.")


def matching_encoder(name: str, version: int, observation: str | Encoder | None) -> Encoder:
    """The encoder that a saved policy names: `observation`, or else the built-in one."""
    wanted = f"It was trained on version {quote(version)} of the encoding {quote(name)}"
    if observation is None and name not in BUILT_IN_ENCODINGS:
        raise InputError(f"{wanted}, which is not built in. Pass that encoder, as observation=encoder.")
    encoder = get_encoder(observation or name)
    if (encoder.name, encoder.version) != (name, version):
        raise InputError(
            f"{wanted}, not on version {encoder.version} of {quote(encoder.name)}. "
            "Use the encoder, or the release of this package, that it was trained with."
        )
    return encoder
