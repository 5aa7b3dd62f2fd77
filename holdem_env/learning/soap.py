"""SOAP (Vyas and others, 2024) without momentum, which makes self-play cycle.

It is RMSprop in the basis that decorrelates a layer's inputs, and the gradients of its outputs.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MEMORY = 0.95  # what a step keeps of the variances and covariances
_WIDEST = 1024  # A longer side of a matrix keeps its own basis, since finding another would take too long.
_REFRESH = 30  # steps between new bases


class Soap(torch.optim.Optimizer):
    """A layer's weights are taken as a matrix with a row for each output. Biases keep their basis."""

    def __init__(self, parameters: Iterable[torch.Tensor]) -> None:
        super().__init__(parameters, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    direction = _direction(weights.grad, self.state[weights])
                    weights.sub_(direction.reshape(weights.shape), alpha=group["lr"])


def _direction(gradient: torch.Tensor, state: dict[str, torch.Tensor]) -> torch.Tensor:
    gradient = gradient.flatten(1) if gradient.ndim > 1 else gradient
    sides = [side for side in (0, 1) if gradient.ndim > 1 and gradient.shape[side] <= _WIDEST]
    if not state:
        state.update(step=torch.zeros((), dtype=torch.int64), variance=torch.zeros_like(gradient))
        state.update({f"covariance{side}": gradient.new_zeros(2 * [gradient.shape[side]]) for side in sides})
    step = int(state["step"].add_(1))
    for side in sides:
        rows = gradient.T if side else gradient
        covariance = state[f"covariance{side}"].addmm_(rows, rows.T, beta=_MEMORY, alpha=1 - _MEMORY)
        if step < 5 or step % _REFRESH == 0:
            covariance.masked_fill_(covariance.abs() < 1e-25, 0)  # Before they decay into slow subnormals.
            # Inputs that are always 0 would leave the solver with many equal eigenvalues.
            spread = torch.linspace(0, 1e-6, len(rows), device=rows.device).diag()
            scaled = covariance / (covariance.diagonal().max() + 1e-30) + spread
            state[f"basis{side}"] = torch.linalg.eigh(scaled.nan_to_num()).eigenvectors.contiguous()

    for side in sides:
        gradient = gradient @ state["basis1"] if side else state["basis0"].T @ gradient
    variance = state["variance"].lerp_(gradient.square() + 1e-20, 1 - _MEMORY)
    direction = gradient / (variance / (1 - _MEMORY**step)).sqrt()
    for side in sides:
        direction = direction @ state["basis1"].T if side else state["basis0"] @ direction
    return direction
