"""The settings of the learners, each with its default and its limits."""

import dataclasses
import numbers
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta

from holdem_env.support.settings import check_names, check_settings, declared, setting

Settings = TypeVar("Settings")

Fraction = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=100)]
FractionSchedule = Annotated[tuple[Fraction, Fraction], Meta(title="(start, end)")]
WeightSchedule = Annotated[tuple[Weight, Weight], Meta(title="(start, end)")]
Widths = tuple[Annotated[int, Meta(ge=1, le=8192)], ...]
TowerWidth = Annotated[int, Meta(ge=16, le=1024, multiple_of=16)]
Steps = Annotated[int, Meta(ge=2, le=4096)]
Epochs = Annotated[int, Meta(ge=1, le=100)]
Clip = Annotated[float, Meta(ge=0, le=10)]
Count = Annotated[int, Meta(ge=1, le=10**6)]
Capacity = Annotated[int, Meta(ge=1, le=10**10)]


@dataclasses.dataclass(frozen=True)
class SelfPlaySettings:
    """`holdem train --algorithm selfplay`. A pair of numbers runs from the start of a run to its end."""

    hidden: Widths = setting((128, 128), "The policy's ReLU layers, over the flattened observation.")
    critic_hidden: Widths = setting((128, 128), "The critic's layers.")
    tables: Count = setting(512, "The tables on each rank.")
    steps: Steps = setting(32, "An update's decisions at each table, or with `ranges` its gradient steps.")
    minibatch: Annotated[int, Meta(ge=1, le=10**7)] = setting(1024, "The decisions in one gradient step.")
    epochs: Epochs = setting(1, "The passes over an update's decisions.")
    learning_rate: FractionSchedule = setting((3e-3, 3e-4), "The policy's learning rate.")
    critic_learning_rate: FractionSchedule = setting((4e-3, 4e-4), "The critic's learning rate.")
    entropy: WeightSchedule = setting((0.1, 0.02), "The weight of the bonus for mixing.")
    floor: Weight = setting(
        0.1, "The weight, in units of `entropy`, of a term that keeps every action in use."
    )
    anchor: Weight = setting(0.1, "The weight of the KL term to the averaged policy.")
    averaging: Fraction = setting(0.05, "About this share of the updates so far is averaged; 0 for none.")
    trace: Fraction = setting(0.8, "Lambda: 1 trusts only real results, and 0 only the critic.")
    clip: Clip = setting(0.2, "PPO's clipping range.")
    pot_power: Fraction = setting(0.5, "Advantages are divided by the pot in big blinds to this power.")
    exploration: FractionSchedule = setting((0.0, 0.0), "The share of moves that are made at random.")
    off_menu: Fraction = setting(0.0, "The share of raises that are moved to a size outside the menu.")
    mix: tuple[Any, ...] = setting((), "Shares of the tables that play another game, or against an opponent.")
    device: str = setting("auto", "PyTorch's device; `auto` takes a GPU where there is one.")
    precision: Literal["auto", "float32", "bfloat16"] = setting(
        "auto", "`auto` takes bfloat16 where the hardware has it. Saved weights are always float32."
    )
    method: Literal["hands", "ranges"] = setting(
        "hands", "Whether it learns from hands that it plays, or from the exact values of whole ranges."
    )
    boards: Annotated[int, Meta(ge=1, le=10**4)] = setting(2, "With `ranges`, the boards of a gradient step.")


@dataclasses.dataclass(frozen=True)
class SB3Settings:
    """`holdem train --algorithm sb3`. A pair of numbers runs from the start of a run to its end."""

    hidden: Widths = setting((128, 128), "The ReLU layers of the policy, and of the critic.")
    tables: Count = setting(512, "The tables that play at once.")
    steps: Steps = setting(32, "The decisions at each table between updates.")
    minibatch: Annotated[int, Meta(ge=2, le=10**7)] = setting(2048, "The decisions in one gradient step.")
    epochs: Epochs = setting(2, "The passes over an update's decisions.")
    learning_rate: FractionSchedule = setting((1e-3, 1e-4), "The learning rate.")
    entropy: WeightSchedule = setting((0.05, 0.01), "The weight of the bonus for mixing.")
    clip: Clip = setting(0.2, "PPO's clipping range.")
    pool_size: Annotated[int, Meta(ge=1, le=1000)] = setting(16, "The earlier selves kept as opponents.")
    pool_interval: Annotated[int, Meta(ge=1, le=10**9)] = setting(4, "The updates between additions to them.")
    device: str = setting("cpu", "PyTorch's device; `auto` takes a GPU where there is one.")


@dataclasses.dataclass(frozen=True)
class DeepCFRSettings:
    """`holdem train --algorithm deep-cfr`. A pair of numbers runs from the start of a run to its end."""

    hidden: Widths = setting((64, 64), "The ReLU layers of the advantage network, and of the average's.")
    traversals: Count = setting(1024, "The deals that an iteration walks, each for one of the seats.")
    advantage_buffer: Capacity = setting(500_000, "The most regrets that are kept.")
    strategy_buffer: Capacity = setting(500_000, "The most strategies that are kept for the average.")
    minibatch: Count = setting(512, "The samples in one gradient step.")
    advantage_steps: Count = setting(32, "The advantage network's gradient steps in an iteration.")
    average_steps: Count = setting(12, "The average's gradient steps in an iteration.")
    learning_rate: FractionSchedule = setting((1e-2, 3e-3), "The advantage network's learning rate.")
    average_learning_rate: FractionSchedule = setting((8e-3, 2e-3), "The average's learning rate.")
    from_scratch: bool = setting(
        False, "Whether each iteration fits a new advantage network, as in the paper."
    )


@dataclasses.dataclass(frozen=True)
class NFSPSettings:
    """`holdem train --algorithm nfsp`. A pair of numbers runs from the start of a run to its end."""

    hidden: Widths = setting((64, 64), "The ReLU layers of the response's network, and of the average's.")
    tables: Count = setting(1024, "The tables that play at once.")
    hands: Count = setting(1, "The hands at each table between updates.")
    replay_buffer: Capacity = setting(20_000, "The most transitions that are kept for the response.")
    strategy_buffer: Capacity = setting(500_000, "The most responses that are kept for the average.")
    minibatch: Count = setting(256, "The samples in one gradient step.")
    response_steps: Count = setting(24, "DQN's gradient steps in an update, towards one target network.")
    average_steps: Count = setting(16, "The average's gradient steps in an update.")
    learning_rate: FractionSchedule = setting((1e-2, 3e-3), "The response's learning rate.")
    average_learning_rate: FractionSchedule = setting((2e-2, 2e-3), "The average's learning rate.")
    anticipation: Annotated[float, Meta(ge=0.001, le=1)] = setting(
        0.25, "Eta: the share of its hands in which a seat plays the response."
    )
    exploration: FractionSchedule = setting((0.1, 0.05), "The share of the response's moves made at random.")


@dataclasses.dataclass(frozen=True)
class TowerSettings:
    """`holdem train --algorithm towers`. A pair of numbers runs from the start of a run to its end."""

    spot_hidden: tuple[TowerWidth, ...] = setting((192, 128), "The ReLU layers of each street's spot tower.")
    card_hidden: tuple[TowerWidth, ...] = setting((128, 64), "The ReLU layers of each street's card tower.")
    features: Annotated[int, Meta(ge=16, le=64, multiple_of=16)] = setting(32, "The card towers' outputs.")
    deals: Annotated[int, Meta(ge=1, le=1024)] = setting(24, "The boards of a gradient step.")
    steps: Steps = setting(16, "The gradient steps of an update.")
    effort: Annotated[float, Meta(ge=1, le=100)] = setting(
        1.5, "A higher value follows more lines of each deal."
    )
    learning_rate: FractionSchedule = setting((6e-3, 1e-3), "The learning rate.")
    entropy: WeightSchedule = setting((0.04, 0.015), "The weight of the bonus for mixing, in pots.")
    floor: Weight = setting(
        0.2, "The weight, in units of `entropy`, of a term that keeps every action in use."
    )
    anchor: Weight = setting(0.0, "The weight of the KL term to the averaged policy.")
    averaging: Fraction = setting(0.15, "About this share of the steps so far is averaged; 0 for none.")
    off_menu: Fraction = setting(0.4, "The share of raises that are moved to a size outside the menu.")
    limp_cost: Fraction = setting(0.0, "What the learner is charged for limping outside the blinds, in pots.")
    pot_power: Fraction = setting(
        0.4, "The chance to follow a raise is multiplied by its growth of the pot to this power."
    )
    breadth: Fraction = setting(
        1.0, "The chance to follow an action is this times the root of its frequency."
    )
    exploiters: Fraction = setting(1.0, "How much a hand's last bet and call learn against a best response.")
    rivers: Annotated[int, Meta(ge=0, le=8)] = setting(
        0, "Above 0, only the river learns: on this many lines of each deal, against a best response."
    )
    mix: tuple[Any, ...] = setting((), "Shares of the deals that have other stacks, seats or house rules.")


def checked_settings(kind: type[Settings], given: Mapping[str, Any], section: str = "") -> Settings:
    """`kind` with the values of a recipe's `section`, each held against its declaration."""
    fields, values = declared(kind), dict(given)  # type: ignore[arg-type]  # mypy thinks `kind` unhashable.
    check_names(f"key of [{section}]" if section else "key", given, fields)
    for key, value in given.items():
        if fields[key].type in (FractionSchedule, WeightSchedule) and isinstance(value, numbers.Real):
            values[key] = (value, value)  # One number holds for the whole run.
    settings = kind(**values)
    check_settings(settings, f"{section}." if section else "")
    return settings


def scheduled(schedule: tuple[float, float], progress: float) -> float:
    """A value between a schedule's two ends: by equal ratios, or by equal steps if one end is 0."""
    start, end = schedule
    return start * (end / start) ** progress if start and end else start + (end - start) * progress
