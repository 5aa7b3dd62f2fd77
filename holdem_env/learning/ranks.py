"""The processes of a run under `torchrun`. Without it there is one, and nothing here does any work."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
import torch.distributed as dist


class Ranks(NamedTuple):
    rank: int = 0
    size: int = 1
    local_rank: int = 0

    def average_gradients(self, parameters: Sequence[torch.Tensor]) -> None:
        if self.size > 1:
            gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
            flat = torch.cat([gradient.ravel() for gradient in gradients])
            dist.all_reduce(flat)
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

    def from_first(self, content: bytes) -> bytes:
        """Rank 0's bytes, on every rank."""
        if self.size == 1:
            return content
        (length,) = self.total(len(content) if self.rank == 0 else 0)
        buffer = bytearray(content if self.rank == 0 else int(length))
        if buffer:
            dist.broadcast(torch.frombuffer(buffer, dtype=torch.uint8), 0)
        return bytes(buffer)


ALONE = Ranks()


@contextlib.contextmanager
def joined_ranks() -> Iterator[Ranks]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ALONE
        return
    dist.init_process_group("cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo")
    try:
        yield Ranks(dist.get_rank(), dist.get_world_size(), int(os.environ.get("LOCAL_RANK", "0")))
        dist.barrier()  # Gloo can hang if it is shut down while its threads still hold the last tensor.
    finally:
        dist.destroy_process_group()
