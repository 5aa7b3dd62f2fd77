"""Each sample is the folder of a run after one update, as the first version of the format wrote it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

from holdem_env import InputError, agents
from holdem_env.learning import checkpoints, train
from holdem_env.learning.run_folder import stored_recipe

SAMPLES = Path(__file__).parents[1] / "samples"


def unpacked(name, folder):
    shutil.unpack_archive(SAMPLES / f"run-{name}-v1.zip", folder)
    return checkpoints.saved_in(folder)[-1]


def weights(path, module):
    tensors, _ = agents.load(path, module=module).file_contents()
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


@pytest.mark.parametrize("name", ["deep-cfr", "module", "nfsp", "ranges", "sb3", "towers"])
def test_a_run_of_each_learner_resumes(name, tmp_path):
    stored, module = unpacked(name, tmp_path), torch.nn.Linear(33, 3) if name == "module" else None
    recipe = stored_recipe(tmp_path).changed(decisions=checkpoints.counters_in(stored).decisions + 1)
    outcome = train(recipe, tmp_path, resume=True, module=module)
    assert [checkpoints.counters_in(file).updates for file in checkpoints.saved_in(tmp_path)] == [1, 2]
    assert 0 < np.abs(weights(outcome.policy, module) - weights(stored, module)).max() < 0.02


def test_a_newer_checkpoint_is_refused_and_left_alone(tmp_path):
    stored = unpacked("nfsp", tmp_path)
    with safetensors.safe_open(stored, "numpy") as file:
        metadata = file.metadata() | {"checkpoint_version": "2"}
    newer = safetensors.numpy.save(safetensors.numpy.load_file(stored), metadata)
    stored.write_bytes(newer)
    with pytest.raises(InputError, match=r"checkpoint has format version 2.*Upgrade"):
        train(stored_recipe(tmp_path), tmp_path, resume=True)
    assert stored.read_bytes() == newer
