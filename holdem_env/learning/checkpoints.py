"""A checkpoint is a policy file that also holds all that its learner needs to carry on."""

import contextlib
import dataclasses
import hashlib
import json
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from holdem_env.agents.network import Network
from holdem_env.support.errors import InputError
from holdem_env.support.files import check_version, write_atomically

FORMAT_VERSION = 1
FOLDER = "checkpoints"
_LEARNER = "learner/"
BUFFERS = "buffers/"  # How the names begin in the part of a state that only the newest checkpoints keep.


class DamagedCheckpointError(Exception):
    """A checkpoint is cut off, or its checksum is wrong."""


@dataclasses.dataclass
class Counters:
    """How far a run has come."""

    updates: int = 0
    decisions: int = 0
    seconds: float = 0.0
    evaluations: int = 0


def pack(agent: Network, state: dict[str, np.ndarray], counters: Counters) -> bytes:
    """The bytes of a checkpoint, with a checksum over its tensors and counters."""
    tensors, metadata = agent.file_contents()
    tensors |= {_LEARNER + name: np.asarray(array, order="C") for name, array in state.items()}
    metadata |= {"checkpoint_version": str(FORMAT_VERSION), "counters": json.dumps(vars(counters))}
    return safetensors.numpy.save(tensors, metadata | {"sha256": _digest(tensors, metadata["counters"])})


def drop_buffers(path: Path) -> None:
    """Rewrites a checkpoint that holds buffers as a plain policy file with its counters."""
    with contextlib.suppress(safetensors.SafetensorError):  # A damaged one is left as it is.
        with safetensors.safe_open(path, "numpy") as file:
            metadata, names = file.metadata(), file.keys()
            if not any(name.startswith(_LEARNER + BUFFERS) for name in names):
                return
            policy = {name: file.get_tensor(name) for name in names if not name.startswith(_LEARNER)}
        metadata.pop("sha256", None)
        write_atomically(path, safetensors.numpy.save(policy, metadata))


def unpack(path: Path) -> tuple[dict[str, np.ndarray], Counters]:
    """The learner's state and the counters in a file. Raises `DamagedCheckpointError` if it is not whole."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        version = int(metadata["checkpoint_version"])
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise DamagedCheckpointError(error) from None
    check_version("checkpoint", version, FORMAT_VERSION)
    if "sha256" not in metadata:
        raise DamagedCheckpointError("it holds only a policy")
    if metadata.get("sha256") != _digest(tensors, metadata.get("counters", "")):
        raise DamagedCheckpointError("its checksum is wrong")
    state = {
        name.removeprefix(_LEARNER): array for name, array in tensors.items() if name.startswith(_LEARNER)
    }
    return state, Counters(**json.loads(metadata["counters"]))


def saved_in(run: Path) -> list[Path]:
    """The checkpoints of a run folder, the oldest first."""
    files = (run / FOLDER).glob("*.safetensors")
    return sorted((file for file in files if file.stem.isdecimal()), key=lambda file: int(file.stem))


def counters_in(path: Path) -> Counters:
    """How far the run had come at a checkpoint, without reading its tensors."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return Counters(**json.loads(file.metadata()["counters"]))
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The checkpoint {str(path)!r} is damaged ({error}). Move it away.") from None


def _digest(tensors: dict[str, np.ndarray], counters: str) -> str:
    digest = hashlib.sha256(counters.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()
