"""Reads a policy file, whatever its architecture, and words what is wrong with one."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors
import safetensors.numpy

from holdem_env.agents.learned import from_metadata
from holdem_env.encoding.encoders import Encoder
from holdem_env.support.errors import InputError, one_of
from holdem_env.support.files import check_version, file_path

FORMAT = "holdem-policy"
FORMAT_VERSION = 1
# The architectures. A "module" is a user's own `torch.nn.Module`.
MLP, TOWERS, MODULE = "mlp", "towers", "module"

Made = TypeVar("Made")


def read_policy(
    path: str | Path,
    observation: str | Encoder | None,
    read_weights: Callable[[Any, dict[str, Any]], Callable[..., Made]],
) -> Made:
    """The agent of a policy file. `read_weights(file, architecture)` gives what makes it from keywords."""
    file_path(path, "policy.safetensors")
    try:
        with safetensors.safe_open(str(path), "numpy") as file:
            text = file.metadata() or {}
            if text.get("format") != FORMAT:
                raise InputError("It holds tensors, but no policy of this package.")
            check_version("policy file", json.loads(text["format_version"]), FORMAT_VERSION)
            architecture = json.loads(text["architecture"])
            one_of("architecture", architecture["kind"], [MLP, TOWERS, MODULE])
            make = read_weights(file, architecture)
        return make(**from_metadata(text, observation), name=str(path))
    except InputError as error:
        raise InputError(f"Cannot use the policy file {str(path)!r}. {error}") from None
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{str(path)!r} is cut off, damaged or not a policy file ({type(error).__name__}: "
            f"{error}). Copy it again, or use the policy.safetensors of a run folder. "
            "Pickled models are never opened."
        ) from None


def read_tensor(file: Any, path: str | Path, name: str) -> np.ndarray:
    kind = file.get_slice(name).get_dtype()
    if kind == "BF16":  # NumPy lacks this type, which is the upper half of a float32.
        stored = dict(safetensors.deserialize(Path(path).read_bytes()))[name]
        return (np.frombuffer(stored["data"], "<u2").astype("u4") << 16).view("f4").reshape(stored["shape"])
    if kind.startswith("F") and kind not in ("F16", "F32", "F64"):
        raise InputError(f"Its weights are of the type {kind}. Save them as float32, float16 or bfloat16.")
    return file.get_tensor(name)
