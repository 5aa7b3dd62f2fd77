"""Agents made from Stable-Baselines3 models."""

import warnings
from typing import Any

import cloudpickle
import gymnasium
from gymnasium.spaces import Discrete

from holdem_env.agents.learned import matching_encoder
from holdem_env.agents.menus import checked_menu
from holdem_env.agents.models import output_width
from holdem_env.agents.torch_agent import TorchAgent
from holdem_env.core.table import VARIANT_NAMES
from holdem_env.encoding.actions import Actions, BetSizes, menu_from_fields
from holdem_env.encoding.encoders import Encoder, get_encoder
from holdem_env.support.errors import InputError, one_of, quote


def from_sb3(
    model: Any,
    *,
    observation: str | Encoder | None = None,
    actions: str | None = None,
    bet_sizes: BetSizes | None = None,
    name: str | None = None,
    normalizer: Any = None,
    variant: str | None = None,
    memory: str = "episode",
) -> TorchAgent:
    """An agent that plays a Stable-Baselines3 model as it is at each call, and leaves it unchanged.

    An on-policy model is sampled over the legal actions, a value learner plays its best legal action, and
    a continuous model plays its mean. A recurrent model gives a stateful agent.

    The encoding, the menu and the variant are read from the model's environment, or from the spaces that were
    saved with the model. Where neither tells, the defaults are used, with a warning.

    Args:
        model: A model of Stable-Baselines3 or sb3-contrib.
        observation: The encoding that it was trained on. An encoder of your own is not saved with a model.
        actions: The kind of actions that it was trained on.
        bet_sizes: The menu that it was trained on.
        name: The agent's name in results. The default is the algorithm's.
        normalizer: The `VecNormalize` or `NormalizeObservation` that it was trained under. The default is
            the `VecNormalize` of the model's environment.
        variant: The game that it was trained for. It refuses any other.
        memory: When a recurrent model's state starts afresh: at each "episode", or at each "hand".

    Returns:
        The agent, whose `save` writes an ONNX file. A deep copy of it keeps the weights of that moment.

    Raises:
        InputError: `model` is not such a model, or its spaces do not fit the encoding and the actions.
    """
    if not all(hasattr(model, part) for part in ("policy", "predict", "observation_space", "action_space")):
        raise InputError(f"from_sb3 takes a Stable-Baselines3 model, not {quote(model)}.")
    if normalizer is not None and not hasattr(normalizer, "epsilon"):
        raise InputError(f"normalizer is a VecNormalize or a NormalizeObservation, not {quote(normalizer)}.")
    game, doubts = _game_of(model.get_env()), list[str]()
    encoder = get_encoder(observation) if observation else _encoder_of(model, game, doubts)
    if variant is None:
        variant = (
            game.rules.variant if game else getattr(model.action_space, "holdem_variant", None) or "no-limit"
        )
    variant = one_of("variant", variant, VARIANT_NAMES)
    menu = _menu_of(model.action_space, game, variant, actions, bet_sizes, doubts)
    if _observed_space(model).shape != encoder.space.shape or model.action_space != menu.space():
        raise InputError(
            f"The model observes {_observed_space(model).shape} and acts in {model.action_space}, but "
            f"{encoder.name!r} is {encoder.space.shape} and {menu} is {menu.space()}. Give from_sb3 the "
            "observation, actions and bet_sizes, or the variant, that it was trained with."
        )
    if normalizer is None and _has_unknown_scaling(model, game, encoder):
        doubts.append(
            "It was trained under a wrapper that may change observations, and will get them unchanged: give "
            "the VecNormalize or NormalizeObservation as normalizer=, or an encoder as observation=."
        )
    if doubts:
        warnings.warn(f"from_sb3 cannot be sure how to play this model. {' '.join(doubts)}", stacklevel=2)
    return SB3Agent(model, encoder, menu, name, normalizer or model.get_vec_normalize_env(), variant, memory)


def _observed_space(model: Any) -> Any:
    """The space of the encoding, which may lie in a dict beside the mask, as it does in PettingZoo."""
    space = model.observation_space
    if not isinstance(space, gymnasium.spaces.Dict):
        return space
    if set(space) - {"action_mask"} != {"observation"}:
        raise InputError(
            f"The model observes a dict of {quote(list(space))}, and an agent can fill only 'observation' "
            "and 'action_mask'. Wrap its policy in a module that takes those, and give that to from_torch."
        )
    return space["observation"]


def _game_of(venv: Any) -> Any:
    """The settings of a model's environment, which may lie within wrappers and workers, or else None."""
    if venv is None or getattr(venv.unwrapped, "closed", False) or not venv.has_attr("game"):
        return None
    game = venv.get_attr("game", [0])[0]
    return game if isinstance(getattr(game, "actions", None), Actions) else None


def _encoder_of(model: Any, game: Any, doubts: list[str]) -> Encoder:
    if game:
        return game.encoder
    if saved := getattr(_observed_space(model), "holdem_encoding", None):
        return matching_encoder(saved["name"], saved["version"], None)
    doubts.append("Its encoding is not recorded, so 'vector' is used: give observation=.")
    return get_encoder("vector")


def _menu_of(
    space: Any, game: Any, variant: str, kind: str | None, sizes: BetSizes | None, doubts: list[str]
) -> Actions:
    saved = menu_from_fields(space.holdem_menu) if hasattr(space, "holdem_menu") else None
    known = game.actions if game else saved
    if known and kind in (None, known.kind) and sizes is None:
        if saved and saved != known:
            doubts.append(f"It was made for {saved}, and plays its environment's {known}: give bet_sizes=.")
        return known
    if not isinstance(space, Discrete):
        return Actions(kind or "continuous", sizes)
    if variant != "no-limit" and kind in (None, "menu") and sizes is None:
        return checked_menu(None, variant)
    menu = Actions(kind or ("push-fold" if space.n == 2 else "menu"), sizes, max(int(space.n) - 3, 1))
    if menu.kind == "menu" and sizes is None:
        doubts.append(f"Its menu is not recorded, so {menu} is used: give bet_sizes=.")
    return menu


def _has_unknown_scaling(model: Any, game: Any, encoder: Encoder) -> bool:
    """Whether anything but a `VecNormalize` that is still at hand came between the encoder and the model."""
    if _observed_space(model) != encoder.space:
        return True
    if game and any(model.get_env().env_is_wrapped(gymnasium.ObservationWrapper)):
        return True
    if model.get_vec_normalize_env() is not None:
        return False
    # A saved model keeps its last observations, which VecNormalize takes below 0. If the space allows that,
    # the only sign left is that the originals were kept, which an off-policy learner does in any case.
    last, original = getattr(model, "_last_obs", None), getattr(model, "_last_original_obs", None)
    if original is not None and encoder.space.low.any():
        return True
    last = last["observation"] if isinstance(last, dict) else last
    return last is not None and last[0] not in encoder.space


class SB3Agent(TorchAgent):
    """Plays a model's policy. `from_sb3` makes one."""

    _most_rows = 2**31  # Each batch is run whole.

    def __init__(
        self,
        model: Any,
        encoder: Encoder,
        menu: Actions,
        name: str | None,
        scaler: Any,
        variant: str = "no-limit",
        memory: str = "episode",
    ) -> None:
        from holdem_env.agents.sb3_module import adapter_for  # It needs PyTorch.

        self._default_name = type(model).__name__
        discrete_output = "logits" if hasattr(model.policy, "get_distribution") else "values"
        super().__init__(
            observation=encoder,
            actions=menu,
            variant=variant,
            trained_for={"mucks": True},
            name=str(name or self._default_name),
            output=discrete_output if menu.is_discrete else "actions",
            memory=memory,
        )
        self._attach(adapter_for(model.policy, scaler, output_width(menu)))

    def __deepcopy__(self, memo: dict) -> "SB3Agent":
        # Training leaves tensors with gradients in a policy, which PyTorch pickles but will not deep-copy.
        return cloudpickle.loads(cloudpickle.dumps(self))
