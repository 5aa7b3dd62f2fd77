"""The policy of a Stable-Baselines3 model as a plain PyTorch module."""

from typing import Any

import torch
from gymnasium import spaces

from holdem_env.agents.torch_adapter import Adapter, Form


class PolicyModule(torch.nn.Module):
    """From observations to a policy's logits, action values or mean actions, under its normaliser."""

    def __init__(self, policy: Any, scaler: Any) -> None:
        super().__init__()
        self.policy, self.training = policy, False
        self.is_discrete = isinstance(policy.action_space, spaces.Discrete)
        self.takes_dict = isinstance(policy.observation_space, spaces.Dict)
        self.scaling = None  # The wrapper itself holds an environment, and cannot be copied freely.
        if scaler is not None and getattr(scaler, "norm_obs", True):
            self.scaling = scaler.obs_rms, scaler.epsilon, getattr(scaler, "clip_obs", torch.inf)

    def forward(self, observation: torch.Tensor, mask: torch.Tensor, state: Any = None) -> tuple[Any, Any]:
        policy, observed = self.policy, self._observed(observation, mask)
        if state is not None:
            restarts = torch.zeros_like(state[0][0, :, 0])  # The agent has already reset the state.
            distribution, state = policy.get_distribution(observed, state, restarts)
            return self._read(distribution), state
        if not self.is_discrete:
            return self._in_space(policy._predict(observed, deterministic=True)), None
        if hasattr(policy, "get_distribution"):
            return self._read(policy.get_distribution(observed)), None
        if hasattr(policy, "q_net"):  # DQN
            return policy.q_net(observed), None
        if hasattr(policy, "quantile_net"):  # QRDQN
            return policy.quantile_net(observed).mean(1), None
        return policy.action_net(policy.extract_features(observed, policy.features_extractor)), None  # ARS

    def initial_state(self, rows: int) -> tuple[torch.Tensor, torch.Tensor]:
        layers, _, width = self.policy.lstm_hidden_state_shape
        return torch.zeros(layers, rows, width), torch.zeros(layers, rows, width)

    def _observed(self, observation: torch.Tensor, mask: torch.Tensor) -> Any:
        moments = self.scaling[0] if self.scaling else None
        if not self.takes_dict:
            return self._scaled(observation, moments)
        parts = {"observation": observation, "action_mask": mask.float()}
        return {
            key: self._scaled(parts[key], (moments or {}).get(key)) for key in self.policy.observation_space
        }

    def _scaled(self, values: torch.Tensor, moments: Any) -> torch.Tensor:
        if moments is None or self.scaling is None:
            return values
        _, epsilon, clip = self.scaling
        mean, variance = (torch.as_tensor(part, device=values.device) for part in (moments.mean, moments.var))
        return ((values.to(mean.dtype) - mean) / (variance + epsilon).sqrt()).float().clamp(-clip, clip)

    def _read(self, distribution: Any) -> torch.Tensor:
        return distribution.distribution.logits if self.is_discrete else self._in_space(distribution.mode())

    def _in_space(self, actions: torch.Tensor) -> torch.Tensor:
        """`predict` stretches squashed actions over the space. Ours is as wide, so that only rounds."""
        return (actions + 1) - 1 if self.policy.squash_output else actions.clamp(-1, 1)


def adapter_for(policy: Any, scaler: Any, width: int) -> Adapter:
    module, is_recurrent = PolicyModule(policy, scaler), hasattr(policy, "lstm_actor")
    arguments = ["observation", "action_mask", "state"] if is_recurrent else ["observation", "action_mask"]
    return Adapter(
        module, dict(enumerate(arguments)), width, Form(), module.initial_state if is_recurrent else None
    )
