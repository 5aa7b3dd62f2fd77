"""The processes of a run under `torchrun`. Without it there is one, and nothing here does any work."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from holdem_env.learning.networks import pick_device


class Ranks(NamedTuple):
    """This process among those of its run. Every rank must call the methods in the same order."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0
    local_size: int = 1  # the ranks on this machine
    gpu_group: Any = None  # NCCL, where each rank has a GPU to itself

    def on_device(self, name: str) -> tuple["Ranks", torch.device]:
        """Picks this rank's device, and one way for all ranks to exchange gradients.

        Ranks that differed in either would hang, or round their weights differently and drift apart.
        """
        if name == "auto" and self.total(torch.cuda.device_count() > 0) != [self.size]:
            name = "cpu"
        device = pick_device(name, self.local_rank)
        # NCCL refuses two ranks on one GPU, and Windows lacks it.
        has_own_gpu = device == torch.device("cuda", self.local_rank)
        if self.size > 1 and self.total(has_own_gpu and dist.is_nccl_available()) == [self.size]:
            torch.cuda.set_device(device)
            return self._replace(gpu_group=dist.new_group(backend="nccl")), device
        return self, device

    def average_gradients(self, parameters: Sequence[torch.Tensor]) -> None:
        """Overwrites each parameter's gradient with its mean over the ranks."""
        if self.size > 1:
            gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
            flat = torch.cat([gradient.ravel() for gradient in gradients])
            flat = flat.cpu() if self.gpu_group is None else flat
            dist.all_reduce(flat, group=self.gpu_group)
            flat /= self.size
            for gradient, part in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
                gradient.copy_(part.view_as(gradient))

    def total(self, *numbers: float) -> list[float]:
        """Each number summed over the ranks."""
        if self.size == 1:
            return list(numbers)
        tensor = torch.tensor(numbers, dtype=torch.float64)
        dist.all_reduce(tensor)
        return tensor.tolist()

    def from_first(self, content: Any) -> Any:
        """Rank 0's `content`, on every rank."""
        contents = [content]
        if self.size > 1:
            dist.broadcast_object_list(contents)
        return contents[0]


ALONE = Ranks()


@contextlib.contextmanager
def joined_ranks() -> Iterator[Ranks]:
    """Joins the other processes of the run over Gloo, which every machine has."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ALONE
        return
    dist.init_process_group("gloo")
    try:
        local = int(os.environ.get("LOCAL_RANK", "0")), int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        yield Ranks(dist.get_rank(), dist.get_world_size(), *local)
        dist.barrier()  # Gloo can hang if it is shut down while its threads still hold the last tensor.
    finally:
        dist.destroy_process_group()
