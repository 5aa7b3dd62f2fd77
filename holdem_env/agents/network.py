"""A trained policy that runs on NumPy alone."""

import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from holdem_env.agents.base import BoundPolicy, check_views
from holdem_env.agents.learned import LearnedAgent, to_metadata
from holdem_env.agents.onnx_file import has_onnx_name
from holdem_env.agents.policy_files import FORMAT, FORMAT_VERSION, MLP, MODULE, read_policy, read_tensor
from holdem_env.agents.split_network import Split
from holdem_env.agents.tiled_network import FEWEST_TO_TILE, TiledNetwork, gains_from_tiles
from holdem_env.agents.torch_agent import from_torch
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.encoders import BuiltInEncoder, Encoder
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.views import Views
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.files import file_path, write_atomically
from holdem_env.support.tiled_layers import Layers

ACTIVATIONS = ("relu", "tanh")
_ZERO = np.zeros((), np.float32)  # NumPy takes longer to convert a plain 0 than to use it.
_CHUNK = 1024  # Rows at a time, so that the layers' outputs stay in the cache.


class Network(LearnedAgent):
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
    _kind = MLP  # The architecture's name in a policy file.
    _shape_keywords = ("activation",)  # Its arguments that say how the layers fit together.
    _copy: TiledNetwork | None = None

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
        super().__init__(observation, actions, variant, trained_for, name)
        self._given = _as_arrays(layers)
        self.activation = one_of("activation", activation, ACTIVATIONS)
        if not self.actions.is_discrete:
            raise InputError("A Network needs discrete actions. Use from_function for 'continuous'.")
        self._check_layers()
        if not all(np.isfinite(array).all() for layer in self._layers for array in layer):
            raise InputError("The network holds NaN or infinite weights. Use an earlier checkpoint.")

    @functools.cached_property
    def layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's weight and bias, as float32. A change to them changes the play."""
        return self._given

    @property
    def _layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """`layers`, without noting that somebody holds them."""
        return self.layers if "layers" in vars(self) else self._given

    def _check_layers(self) -> None:
        widths = [int(np.prod(self.encoder.space.shape)), *(bias.size for _, bias in self._layers)]
        due = [((outputs, inputs), (outputs,)) for inputs, outputs in itertools.pairwise(widths)]
        shapes = [(weight.shape, bias.shape) for weight, bias in self._layers]
        if not shapes or shapes != due or widths[-1] != self.actions.count:
            raise InputError(
                f"Layers of the shapes {[shape for shape, _ in shapes]} do not lead from the "
                f"{widths[0]} numbers of {quote(self.encoder.name)} to {self.actions.count} actions."
            )

    def logits(self, observations: np.ndarray) -> np.ndarray:
        """Runs the network.

        Args:
            observations: A batch in the agent's encoding.

        Returns:
            A float32 array of shape (observations, actions). No mask is applied.

        Raises:
            InputError: The observations have another size.
        """
        inputs = self.encoder.space.high.size
        batch = np.asarray(observations)
        if batch.ndim == 0 or batch.dtype.kind not in "biuf" or batch.size != len(batch) * inputs:
            raise InputError(
                f"logits takes a batch of observations of {inputs} numbers each, not {quote(observations)}."
            )
        return self._run(batch)

    def _run(self, batch: np.ndarray) -> np.ndarray:
        if len(batch) >= FEWEST_TO_TILE and (tiled := self._tiled()):
            return np.ascontiguousarray(tiled.run(batch))
        logits = np.empty((len(batch), self.actions.count), np.float32)
        for start in range(0, len(batch), _CHUNK):
            chunk = batch[start : start + _CHUNK]
            logits[start : start + _CHUNK] = self._forward(
                chunk.reshape(len(chunk), -1).astype(np.float32, copy=False)
            )
        return logits

    def _forward(self, hidden: np.ndarray) -> np.ndarray:
        for weight, bias in self._layers[:-1]:
            hidden = hidden.dot(weight.T)
            hidden += bias
            if self.activation == "relu":
                np.maximum(hidden, _ZERO, out=hidden)
            else:
                np.tanh(hidden, out=hidden)
        return hidden @ self._layers[-1][0].T + self._layers[-1][1]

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
        if shared := self._shared_answers(views):
            return shared.by_view(np.float32)
        moves, legal = self._open_moves(views)
        return moves, self._weigh(views, self.logits(self.encoder.encode(views)), legal)

    def _tiled(self) -> TiledNetwork | None:
        """The weights as they are now, arranged for batches, if that is faster."""
        if self.activation != "relu":
            return None
        # Whoever has taken the layers may have changed them, even in place.
        if not self._copy or ("layers" in vars(self) and not self._copy.is_copy_of(self.layers)):
            self._copy = TiledNetwork(self._layers, self.encoder) if gains_from_tiles(self._layers) else None
        return self._copy

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_copy"}

    def _split(self) -> Split | None:
        tiled = None if self._has_own_logits() else self._tiled()
        return tiled.split if tiled else None

    def _bind(self, seen: TrustedSeen, hole: np.ndarray) -> BoundPolicy | None:
        return None if self._has_own_logits() else self._bind_logits(seen, hole, self._forward)

    def _logits_at(self, seen: TrustedSeen) -> np.ndarray | None:
        """What `policy` weighs for seats at tables in play, or None if it must be asked with views."""
        is_plain = "policy" not in vars(self) and type(self).policy is Network.policy
        if not is_plain or self._has_own_logits() or not isinstance(self.encoder, BuiltInEncoder):
            return None
        self._warn_if_untrained(seen)
        return self._run(self.encoder.observe(seen))

    def _has_own_logits(self) -> bool:
        return "logits" in vars(self) or type(self).logits is not Network.logits

    def save(self, path: str | Path) -> None:
        """Writes a policy file, which `holdem_env.agents.load` reads.

        Args:
            path: The file. One that exists is replaced whole. If its name ends in ".onnx", it is written as
                ONNX, which needs PyTorch.

        Raises:
            InputError: `path` names no file, `trained_for` holds something that JSON cannot, or the network
                cannot be exported.
            OSError: The file cannot be written.
        """
        if has_onnx_name(file := file_path(path, "policy.safetensors")):
            learned: Any = dict(observation=self.encoder, actions=self.actions, variant=self.variant)
            learned |= dict(trained_for=self.trained_for, name=self.name)
            from_torch(self._as_module(), inputs=["observation"], output="logits", **learned).save(file)
        else:
            write_atomically(file, safetensors.numpy.save(*self.file_contents()))

    def _as_module(self) -> Any:
        if self._has_own_logits():
            raise InputError(f"{quote(self.name)} has no PyTorch module to export. Share its policy file.")
        try:
            return self._torch_layers()
        except ImportError:
            raise InputError(
                'Exporting needs PyTorch. In the project\'s folder, run: pip install ".[train,onnx]"'
            ) from None

    def _torch_layers(self) -> Any:
        from holdem_env.agents.torch_perceptron import as_module

        return as_module(self._layers, self.activation)

    def file_contents(self) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        """What `save` writes.

        Returns:
            The tensors and the metadata of a policy file. A reader ignores any that are added to them.
        """
        tensors = {}
        for index, (weight, bias) in enumerate(self._layers):
            tensors[f"layers.{index}.weight"] = np.ascontiguousarray(weight)
            tensors[f"layers.{index}.bias"] = bias
        shape = {name: getattr(self, name) for name in self._shape_keywords}
        architecture = {"kind": self._kind, "layers": len(self._layers), **shape}
        return tensors, to_metadata(self, FORMAT, FORMAT_VERSION, architecture=architecture)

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
                    "Load it with agents.load(path, module=MyPolicy()), or export it once for every command: "
                    "holdem export PATH model.onnx --module my_file.py:MyPolicy."
                )
            layers: Any = [
                [read_tensor(file, path, f"layers.{index}.{part}") for part in ("weight", "bias")]
                for index in range(architecture["layers"])
            ]
            make = cls if cls._kind == architecture["kind"] else ARCHITECTURES[architecture["kind"]]
            shape = {name: architecture[name] for name in make._shape_keywords}
            return functools.partial(make, layers, **shape)

        return read_policy(path, observation, read_layers)


# The class that plays each kind of policy file. `towers.py`, which builds on this file, adds its own.
ARCHITECTURES: dict[str, type[Network]] = {MLP: Network}


def _as_arrays(layers: Layers) -> list[tuple[np.ndarray, np.ndarray]]:
    try:
        return [
            (np.array(weight, np.float32, order="C"), np.array(bias, np.float32)) for weight, bias in layers
        ]
    except (TypeError, ValueError, RuntimeError):
        raise InputError(
            f"layers must list a (weight, bias) pair of NumPy arrays for each layer, not {quote(layers)}."
        ) from None
