"""An agent in an ONNX file, which onnxruntime plays with no PyTorch and with nothing unpickled."""

import functools
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from holdem_env.agents.learned import from_metadata, to_metadata
from holdem_env.agents.models import Inputs, ModelAgent, output_width
from holdem_env.agents.onnx_graph import graph_checksum, perceptron_layers
from holdem_env.agents.split_network import Split
from holdem_env.agents.tiled_network import FEWEST_TO_TILE, TiledNetwork, gains_from_tiles
from holdem_env.encoding.encoders import Encoder
from holdem_env.encoding.views import Views
from holdem_env.support.binding import Bound
from holdem_env.support.errors import InputError, quote
from holdem_env.support.files import check_version

FORMAT = "holdem-onnx"
FORMAT_VERSION = 1
SUFFIX = ".onnx"
OUTPUT_NAMES = ("output", "next_state")
NEEDS_EXTRA = 'ONNX files need onnxruntime. In the project\'s folder, run: pip install ".[onnx]"'
_CHECKSUM = "graph_sha256"
_NUMPY_NAMES = {"float": "float32", "double": "float64"}
_FATAL_ONLY = 4  # onnxruntime would otherwise print each error that it also raises.


def has_onnx_name(path: str | Path) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def is_onnx(path: str | Path) -> bool:
    """Whether a file is meant as ONNX: by how it starts, or if that is damaged, by its name."""
    with open(path, "rb") as file:
        start = file.read(9)
    is_safetensors = start[8:] == b"{"
    return not is_safetensors and (start[:1] == b"\x08" or has_onnx_name(path))


class OnnxAgent(Bound, ModelAgent):
    """Plays the ONNX model whose bytes are `content`. It takes `ModelAgent`'s keywords."""

    def __init__(self, content: bytes, session: Any = None, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.content = content
        if session is not None:
            self._session = session
        inputs = {each.name: each for each in self._session.get_inputs()}
        if not inputs or not inputs.keys() <= set(Inputs._fields):
            raise InputError(
                f"Its inputs must be among {', '.join(Inputs._fields)}, not {quote(list(inputs))}."
            )
        kinds = {name: each.type.removeprefix("tensor(").removesuffix(")") for name, each in inputs.items()}
        self._types = {name: np.dtype(_NUMPY_NAMES.get(kind, kind)) for name, kind in kinds.items()}
        if "state" in inputs:
            shape = inputs["state"].shape
            if len(shape) != 2 or not isinstance(shape[1], int):
                raise InputError(f"Its input 'state' must have the shape (batch, a number), not {shape}.")
            self._set_state_size(shape[1])
        self._output_names = list(OUTPUT_NAMES[: 1 + self.stateful])
        batch = next(iter(inputs.values())).shape[:1]
        self._has_fixed_batch = bool(batch) and isinstance(batch[0], int)
        if self._has_fixed_batch:
            self._most_rows = batch[0]
        self._reads_only_observations = list(inputs) == ["observation"] and not self._has_fixed_batch
        self._check_shapes()

    @functools.cached_property
    def _session(self) -> Any:
        return _open_session(self.content)

    @functools.cached_property
    def _perceptron(self) -> TiledNetwork | None:
        """If the model is a plain one, batches go through the kernels of policy files, which are faster."""
        is_plain = self.output == "logits" and self._reads_only_observations
        widths = self.encoder.space.high.size, self.actions.count
        layers = perceptron_layers(self.content, *widths) if is_plain else None
        if layers and self._types["observation"] == np.float32 and gains_from_tiles(layers):
            return TiledNetwork(layers, self.encoder)
        return None

    def _split(self) -> Split | None:
        return self._perceptron.split if self._perceptron else None

    def _outputs(self, views: Views, legal: np.ndarray) -> np.ndarray:
        if len(views) >= FEWEST_TO_TILE and self._perceptron:
            return self._perceptron.run(self.encoder.encode(views))
        return super()._outputs(views, legal)

    def _check_shapes(self) -> None:
        space, rows = self.encoder.space, min(3, self._most_rows)
        shape, due = (rows, *space.shape), [(rows, output_width(self.actions)), (rows, self.state_size)]
        task = (
            f"By its metadata it turns {quote(self.encoder.name)} observations of the shape {shape} into an "
            f"output of the shape {due[0]} for {self.actions}"
        )
        observations = np.broadcast_to(np.clip(1, space.low, space.high), shape)
        masks, starts = np.ones((rows, self.actions.count), bool), np.ones(rows, bool)
        try:
            given = [part.shape for part in self._run(Inputs(observations, masks, np.zeros(due[1]), starts))]
        except Exception as error:  # The errors of onnxruntime share no other base.
            raise InputError(f"{task}, but onnxruntime says: {_brief(error)} Export it again.") from None
        if given[0] != due[0]:
            raise InputError(
                f"{task}, but it gives {given[0]}. Export it with the menu that it was trained on."
            )
        if given[1] != due[1]:
            raise InputError(f"Its 'next_state' has the shape {given[1]}, where its 'state' has {due[1]}.")

    def _run(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        count = len(inputs.state)
        filled = inputs.rows(np.arange(self._most_rows) % count) if self._has_fixed_batch else inputs
        feed = {name: np.ascontiguousarray(getattr(filled, name), kind) for name, kind in self._types.items()}
        outputs = self._session.run(self._output_names, feed)
        return outputs[0][:count], outputs[1][:count] if self.stateful else inputs.state


def metadata_for(agent: ModelAgent, content: bytes) -> dict[str, str]:
    """What an ONNX file records of the agent whose model is `content`."""
    more = {"output": agent.output, "memory": agent.memory, _CHECKSUM: graph_checksum(content)}
    return to_metadata(agent, FORMAT, FORMAT_VERSION, **more)


def load_onnx(path: str | Path, observation: str | Encoder | None = None) -> OnnxAgent:
    """The agent of an ONNX file. `observation` is its encoder, if that is one of the user's own."""
    try:
        return read_onnx(Path(path).read_bytes(), observation, str(path))
    except InputError as error:
        raise InputError(f"Cannot use the ONNX file {str(path)!r}. {error}") from None


def read_onnx(content: bytes, observation: str | Encoder | None, name: str) -> OnnxAgent:
    session = _open_session(content)
    try:
        metadata = session.get_modelmeta().custom_metadata_map
        if metadata.get("format") != FORMAT:
            raise InputError(
                "Its metadata does not say which encoding, menu and game it was trained on. Export it with "
                "agents.from_torch(module).save(path) or `holdem export`, or add the metadata that the "
                "manual lists under 'Any network'."
            )
        check_version("ONNX file", json.loads(metadata["format_version"]), FORMAT_VERSION)
        kinds = {key: json.loads(metadata[key]) for key in ("output", "memory")}
        agent = OnnxAgent(content, session, name=name, **kinds, **from_metadata(metadata, observation))
        is_whole = _CHECKSUM not in metadata or json.loads(metadata[_CHECKSUM]) == graph_checksum(content)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"Its metadata is incomplete or damaged: {type(error).__name__} {_brief(error)} Export it again."
        ) from None
    if not is_whole:
        raise InputError(
            "Its network is damaged, or was changed after the export. Copy it again. If you changed it on "
            f"purpose, as by quantising it, remove {_CHECKSUM!r} from its metadata."
        )
    return agent


def import_runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # By default it reports its use to Microsoft.
    try:
        import onnxruntime
    except ImportError:
        raise InputError(NEEDS_EXTRA) from None
    return onnxruntime


def _open_session(content: bytes) -> Any:
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = 1  # A pool of threads would not survive a fork.
    # A model may name other files that hold its weights. They are looked for where there are none, so that
    # a stranger's model cannot read the user's files.
    with tempfile.TemporaryDirectory() as empty:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", empty)
        try:
            return onnxruntime.InferenceSession(
                content, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # The errors of onnxruntime share no other base.
            if empty in str(error) or "external data" in str(error).lower():
                raise InputError(
                    "It keeps its weights in other files, as external data, and those are never read. Save "
                    "it as one file: onnx.save(onnx.load(path), path)."
                ) from None
            raise InputError(
                "It is cut off, damaged, no ONNX model, or too new for this onnxruntime, which says: "
                f"{_brief(error)} Copy it again, or upgrade onnxruntime."
            ) from None


def _brief(error: Exception) -> str:
    """A library's message on one line. It may quote the file, so control characters are escaped."""
    return repr(" ".join(str(error).split())[:300]) + "."
