"""How ranks pick devices, with a stand-in for CUDA, and what does not fit on them."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from holdem_env import InputError
from holdem_env.learning import load_recipe, ranks, train


@pytest.mark.parametrize(
    ("machines", "name", "has_nccl", "devices", "backend"),
    [
        ([(2, 1)], "auto", True, ["cuda:0", "cuda:0"], None),
        ([(3, 2)], "cuda", True, ["cuda:0", "cuda:1", "cuda:0"], None),
        ([(2, 2)], "auto", True, ["cuda:0", "cuda:1"], "nccl"),
        ([(2, 2)], "auto", False, ["cuda:0", "cuda:1"], None),
        ([(2, 2)], "cuda:0", True, ["cuda:0", "cuda:0"], None),
        ([(2, 2)], "cpu", True, ["cpu", "cpu"], None),
        ([(1, 1), (1, 8)], "auto", True, ["cuda:0", "cuda:0"], "nccl"),
        ([(1, 1), (1, 0)], "auto", True, ["cpu", "cpu"], None),
    ],
)
def test_all_ranks_agree_on_a_kind_of_device_and_a_backend(
    monkeypatch, machines, name, has_nccl, devices, backend
):
    """A machine is its count of ranks and of GPUs. Each rank is a thread here."""
    places = [(local, gpus) for count, gpus in machines for local in range(count)]
    own, parts, barrier = threading.local(), {}, threading.Barrier(len(places), timeout=60)

    def all_reduce(tensor):
        parts[own.rank] = tensor.clone()
        barrier.wait()
        tensor.copy_(sum(parts.values()))
        barrier.wait()

    def pick(rank):
        own.rank, (local, own.gpus) = rank, places[rank]
        joined, device = ranks.Ranks(rank, len(places), local).on_device(name)
        return str(device), joined.gpu_group

    monkeypatch.setattr(ranks.dist, "all_reduce", all_reduce)
    monkeypatch.setattr(ranks.dist, "is_nccl_available", lambda: has_nccl)
    monkeypatch.setattr(ranks.dist, "new_group", lambda backend: backend)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: own.gpus)
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
    monkeypatch.setattr(torch, "zeros", lambda size, device: torch.tensor(0))
    with ThreadPoolExecutor(len(places)) as pool:
        assert list(pool.map(pick, range(len(places)))) == [(device, backend) for device in devices]


@pytest.mark.parametrize("algorithm", ["selfplay", "sb3"])
@pytest.mark.parametrize("settings", [{"tables": 10**6, "steps": 4096}, {"hidden": [8192] * 20_000}])
def test_a_recipe_that_cannot_fit_is_refused_before_anything_is_made(tiny, tmp_path, algorithm, settings):
    train(tiny(algorithm, decisions=1), tmp_path / "imports")
    recipe = load_recipe(algorithm=algorithm, **{algorithm: settings})
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"tables .* would take [\d,.]+ GB .* GB is free\. Lower"):
            train(recipe, tmp_path / "run")
        assert tracemalloc.get_traced_memory()[1] < 10**8
    finally:
        tracemalloc.stop()
    assert not (tmp_path / "run").exists()
