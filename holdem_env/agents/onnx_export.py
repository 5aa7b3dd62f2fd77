"""Turning a PyTorch module into an ONNX model, and making sure that the two play alike."""

import contextlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from holdem_env.agents.menus import masked_softmax
from holdem_env.agents.models import Inputs, ModelAgent
from holdem_env.agents.onnx_file import NEEDS_EXTRA, OUTPUT_NAMES, import_runtime, metadata_for, read_onnx
from holdem_env.agents.probes import fullest_inputs, large_inputs, ordinary_inputs
from holdem_env.agents.torch_adapter import Adapter, evaluating
from holdem_env.support.errors import InputError, quote

_OPSET = 18
_ROUNDING = 1e-5  # A larger gap between the two policies is reported.
_ANOTHER_POLICY = 1e-3  # A larger gap is refused.
_TURNS = 3  # over which a recurrent state is carried in the comparison


def export(agent: ModelAgent, adapter: Adapter) -> bytes:
    """The content of the ONNX file of an agent that plays `adapter`, a float32 one on the CPU."""
    import_runtime()
    try:
        import onnx
    except ImportError:
        raise InputError(NEEDS_EXTRA) from None
    probes = [ordinary_inputs(agent), *(each for each in large_inputs(agent) if _takes(adapter, each))]
    # A module that trims padding is traced at the length of its example, so that has none.
    shown = [each for each in (fullest_inputs(agent), *probes) if _takes(adapter, each)]
    example = Inputs(*(np.concatenate([rows[-8:] for rows in part]) for part in zip(*shown, strict=True)))
    faults = []
    # Each of PyTorch's exporters takes modules that the other cannot, and a fixed batch takes yet others.
    for convert in (_traced, _captured, _traced_at_one_size):
        try:
            with _quietly(), evaluating(adapter):
                model = convert(adapter, adapter.tensors(example)[: 4 if agent.stateful else 2])
            onnx.helper.set_model_props(model, metadata_for(agent, model.SerializeToString()))
            content = model.SerializeToString()
            gap = _largest_gap(agent, read_onnx(content, agent.encoder, agent.name), probes)
        except Exception as error:
            faults.append(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")
            continue
        if gap <= _ANOTHER_POLICY:
            _warn(gap, convert is _traced_at_one_size, len(example.state))
            return content
        faults.append(f"The export's probabilities differ from the module's by up to {gap:.2g}")
    raise InputError(
        f"Cannot export {quote(agent.name)} to ONNX. {faults[0].rstrip('.')}. Its forward must use "
        "operations that torch.onnx knows, with no NumPy or packed sequences, and torch.where in place "
        "of an `if` on a tensor's values. Any module can be shared as code, as folder/file.py:name."
    )


def _traced(adapter: Adapter, example: tuple[torch.Tensor, ...], any_batch: bool = True) -> Any:
    import onnx

    if any(isinstance(each, torch.jit.ScriptModule) for each in adapter.modules()):
        adapter = torch.jit.trace(adapter, example)  # The exporter's own trace cannot enter TorchScript.
    names, file = _names(example), io.BytesIO()
    axes = {name: {0: "batch"} for name in [*names["input_names"], *names["output_names"]] if any_batch}
    torch.onnx.export(adapter, example, file, dynamo=False, dynamic_axes=axes, opset_version=_OPSET, **names)  # type: ignore[arg-type]
    return onnx.load_from_string(file.getvalue())


def _captured(adapter: Adapter, example: tuple[torch.Tensor, ...]) -> Any:
    shapes = [{0: torch.export.Dim.DYNAMIC}] * len(example)
    program: Any = torch.onnx.export(
        adapter,
        example,
        dynamo=True,
        dynamic_shapes=shapes,
        opset_version=_OPSET,
        verbose=False,
        **_names(example),
    )
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # They hold the paths and the lines of the user's code.
    return model


def _traced_at_one_size(adapter: Adapter, example: tuple[torch.Tensor, ...]) -> Any:
    return _traced(adapter, example, any_batch=False)


def _names(example: tuple[torch.Tensor, ...]) -> dict[str, Any]:
    return {"input_names": Inputs._fields[: len(example)], "output_names": OUTPUT_NAMES[: len(example) // 2]}


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporters warn of all that might go wrong. The comparison afterwards tells whether it did."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.ERROR)
        # A trace that fails prints its whole graph from C++, past Python's streams.
        sys.stdout.flush()
        nowhere = stack.enter_context(open(os.devnull, "wb"))
        for stream in (1, 2):
            stack.callback(os.close, original := os.dup(stream))
            stack.callback(os.dup2, original, stream)
            os.dup2(nowhere.fileno(), stream)
        yield


def _takes(adapter: Adapter, inputs: Inputs) -> bool:
    """A module that was made for two seats or for short hands need not take more."""
    try:
        adapter.run(inputs)
    except Exception:
        return False
    return True


def _largest_gap(original: ModelAgent, exported: ModelAgent, probes: list[Inputs]) -> float:
    batches = [*probes, probes[0].rows(slice(1)), probes[0].rows(slice(-5, None))]
    return float(
        np.max([np.abs(_played(original, each) - _played(exported, each)).max() for each in batches])
    )


def _played(agent: ModelAgent, inputs: Inputs) -> np.ndarray:
    """An agent's answers over some turns, as probabilities or continuous actions."""
    answers = []
    for turn in range(_TURNS if agent.stateful else 1):
        outputs, states = agent._run_in_chunks(inputs)
        if agent.output in ("logits", "values"):  # A near tie of values may fall either way.
            outputs = masked_softmax(outputs, inputs.action_mask)
        answers.append(outputs)
        rows = np.arange(len(states))
        inputs = inputs.rows(np.roll(rows, 1))._replace(state=states, episode_start=rows % 4 == turn + 1)
    return np.stack(answers)


def _warn(gap: float, has_one_size: bool, size: int) -> None:
    if gap > _ROUNDING:
        warnings.warn(
            f"The export's probabilities differ from the module's by up to {gap:.2g}.", stacklevel=4
        )
    if has_one_size:
        warnings.warn(
            f"The module could be exported only for batches of {size}. The agent takes any batch, but is "
            "slower for it. In forward, write x.shape[0] in place of len(x).",
            stacklevel=4,
        )
