"""The policy of a whole range at one spot, and the gradient that its action values ask for."""

from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.deck import draw
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import PREFLOP, Record, Table, in_hand, payoff, record_type
from holdem_env.encoding.menu import ACTIONS, move_of
from holdem_env.encoding.situation import write_situation
from holdem_env.encoding.tower_inputs import SITUATION, SPOT_INPUTS
from holdem_env.learning.towers.deals import SAMPLE
from holdem_env.learning.towers.frames import Frame
from holdem_env.learning.towers.games import MOST_ACTIONS
from holdem_env.support.jit import inline_kernel, kernel, vector_kernel
from holdem_env.support.layers import WIDEST, add_rows, run_layers

FOLDS, CALLS, FIRST_RAISE = range(3)  # actions
LATEST, AVERAGE = range(2)

_OFF_RANGE = np.float32(0.05)  # The weight of a holding that never comes to a spot, beside a typical one's.

WALK = record_type(
    [
        ("rows", "f4", (3, SAMPLE)),  # for any one kernel's own use
        ("by_card", "f4", (64,)),
        ("average_weights", "f4", (WIDEST,)),
        ("by_action", "f4", (MOST_ACTIONS,)),
        ("gradient", "f4", (MOST_ACTIONS * SAMPLE,)),  # of the logits
        ("cards", "u8", (2, SAMPLE)),  # of the deal's holdings
        ("stream", "u8"),
        ("spots", "i8", (4,)),  # in the batch, by street
        ("entropy", "f8"),
        ("floor", "f8"),
        ("anchor", "f8"),
        ("limp_cost", "f8"),
        ("off_menu", "f8"),
        ("effort", "f8"),
        ("pot_power", "f8"),
        ("breadth", "f8"),
        ("exploiters", "f8"),
        ("rivers", "i8"),
        ("actions", ACTIONS),
    ]
)


class Batch(NamedTuple):
    """The arrays of one gradient step. Their first axis is the street, or else `LATEST` or `AVERAGE`."""

    weights: np.ndarray  # (2, streets, numbers): the packed spot towers
    widths: np.ndarray
    card_inputs: np.ndarray  # (streets, deals, holdings, inputs)
    by_holding: np.ndarray  # (streets, deals, holdings * features): the card towers' outputs
    by_feature: np.ndarray  # (2, streets, deals, features * holdings)
    feature_gradients: np.ndarray  # (streets, deals, features, holdings)
    spot_inputs: np.ndarray  # (streets, rows, inputs)
    spot_gradients: np.ndarray  # (streets, rows, actions * features)


@inline_kernel
def uniform(walk: Record) -> float:
    walk.stream, number = draw(walk.stream, 1 << 30)
    return number / (1 << 30)


@kernel
def nudged(frame: Frame, table: Table, walk: Record, action: int) -> int:
    """An action's move. A raise may go up to halfway to a neighbouring size, so that all sizes are met."""
    move = frame.moves[action]
    if action < FIRST_RAISE or uniform(walk) >= walk.off_menu:
        return move
    step = 1 if uniform(walk) < 0.5 else -1
    other = action + step
    while FIRST_RAISE <= other < walk.actions.count and frame.moves[other] == NO_MOVE:
        other += step
    if not FIRST_RAISE <= other < walk.actions.count:
        return move
    own, next_to = move - table.current_bet, frame.moves[other] - table.current_bet
    return table.current_bet + round(own * (next_to / own) ** (uniform(walk) / 2))


@kernel
def _write_inputs(table: Table, card_inputs: np.ndarray, out: np.ndarray) -> None:
    for at in range(SITUATION):
        out[at] = 0
    write_situation(table, table.actor, out)
    for at in range(SITUATION, len(SPOT_INPUTS)):
        out[at] = card_inputs[SPOT_INPUTS[at] - SITUATION]


@kernel
def _write_menu(frame: Frame, table: Table, actions: Record) -> None:
    """The prior takes folding, calling and raising alike."""
    raises = 0
    for action in range(actions.count):
        frame.moves[action] = move_of(table, actions, action)
        raises += action >= FIRST_RAISE and frame.moves[action] != NO_MOVE
    kinds = 1 + (frame.moves[FOLDS] != NO_MOVE) + (raises > 0)
    for action in range(actions.count):
        frame.prior[action] = 1 / kinds / (max(raises, 1) if action >= FIRST_RAISE else 1)


@inline_kernel
def _half_exp(power: np.float32) -> np.float32:
    """`exp(power / 2)` for a power of at most 0, to four digits, in arithmetic that can be vectorised."""
    x = max(power, np.float32(-40)) * np.float32(1 / 64)
    y = np.float32(1 / 6) + x * (np.float32(1 / 24) + x * np.float32(1 / 120))
    y = np.float32(1) + x * (np.float32(1) + x * (np.float32(0.5) + x * y))
    for _ in range(5):
        y *= y
    return y


@vector_kernel
def write_policy(frame: Frame, table: Table, walk: Record, batch: Batch, deal: int, scratch: Any) -> None:
    """Fills the frame's menu, `policy`, `root`, `pull` and `frequency`, and the spot's row of inputs."""
    street, count, features = table.street, walk.actions.count, batch.feature_gradients.shape[2]
    inputs = batch.spot_inputs[street, frame.row]
    _write_inputs(table, batch.card_inputs[street, deal, 0], inputs)
    _write_menu(frame, table, walk.actions)
    run_layers(inputs, batch.weights[LATEST, street], batch.widths, frame.spot_weights[:], scratch)
    if walk.anchor:
        run_layers(inputs, batch.weights[AVERAGE, street], batch.widths, walk.average_weights[:], scratch)

    top, total, entropy, anchor = (
        walk.rows[0],
        walk.rows[1],
        np.float32(walk.entropy),
        np.float32(walk.anchor),
    )
    for place in range(SAMPLE):
        top[place], total[place] = -1e30, 0
    for action in range(count):
        if frame.moves[action] != NO_MOVE:
            logits, pull, first = frame.root[action], frame.pull[action], action * features
            for place in range(SAMPLE):
                logits[place] = pull[place] = 0
            own, averaged = frame.spot_weights[first:][:features], walk.average_weights[first:][:features]
            add_rows(own, batch.by_feature[LATEST, street, deal], 0, logits, scratch)
            if anchor:
                add_rows(averaged, batch.by_feature[AVERAGE, street, deal], 0, pull, scratch)
            log_prior = np.log(frame.prior[action])
            for place in range(SAMPLE):
                pull[place] = entropy * (log_prior - logits[place]) + anchor * (pull[place] - logits[place])
                top[place] = max(top[place], logits[place])

    for action in range(count):
        if frame.moves[action] != NO_MOVE:
            root = frame.root[action]
            for place in range(SAMPLE):
                root[place] = _half_exp(root[place] - top[place])
                total[place] += root[place] * root[place]
    for place in range(SAMPLE):
        total[place] = np.float32(1) / np.sqrt(total[place])
    weights = frame.range[table.actor]
    for action in range(count):
        frequency = np.float32(0)
        if frame.moves[action] != NO_MOVE:
            root, policy = frame.root[action], frame.policy[action]
            for place in range(SAMPLE):
                root[place] *= total[place]
                policy[place] = root[place] * root[place]
                frequency += weights[place] * policy[place]
        frame.frequency[action] = frequency


@vector_kernel
def finish_action_values(frame: Frame, table: Table, count: int, passive: np.ndarray) -> None:
    """Turns the values of the actions that were followed into unbiased ones for all, and adds their mean.

    A raise that was not followed is taken to be worth the mix of folding and calling, and one that was
    makes up for it.
    """
    calls, folds, rough = frame.action_value[CALLS], frame.action_value[FOLDS], frame.checkdown[table.actor]
    factor = np.float32(1 / frame.chance[CALLS] if frame.chance[CALLS] else 0)
    for place in range(SAMPLE):
        calls[place] = passive[place] = rough[place] + factor * (calls[place] - rough[place])
    if frame.moves[FOLDS] != NO_MOVE:
        lost, folding, calling = (
            np.float32(payoff(table, table.actor)),
            frame.policy[FOLDS],
            frame.policy[CALLS],
        )
        for place in range(SAMPLE):
            folds[place] = lost
            passive[place] += (lost - calls[place]) * folding[place] / (folding[place] + calling[place])
    value = frame.value[table.actor]
    for action in range(count):
        if frame.moves[action] != NO_MOVE:
            values, policy = frame.action_value[action], frame.policy[action]
            if action >= FIRST_RAISE:
                factor = np.float32(1 / frame.chance[action] if frame.chance[action] else 0)
                for place in range(SAMPLE):
                    values[place] = passive[place] + factor * (values[place] - passive[place])
            for place in range(SAMPLE):
                value[place] += policy[place] * values[place]


@inline_kernel
def _would_limp(table: Table) -> bool:
    is_blind = table.actor == table.small_blind_seat or table.actor == table.big_blind_seat
    return table.street == PREFLOP and table.raises == 0 and not is_blind


@vector_kernel
def add_gradient(
    frame: Frame, table: Table, walk: Record, batch: Batch, deal: int, dealt: np.ndarray, scratch: Any
) -> None:
    """Gives both towers the gradient of the spot's loss. `dealt` is the weights of the deal's holdings."""
    weight, own = walk.rows[0], frame.range[table.actor]
    scale, per_pot = np.float32(np.sqrt(frame.effort)), np.float32(1 / (table.pot + table.to_call))
    for place in range(SAMPLE):
        weight[place] = scale * (np.sqrt(own[place] * dealt[place]) + _OFF_RANGE * dealt[place])
    for seat in range(table.num_players):
        if seat != table.actor and in_hand(table, seat):
            unblocked = frame.unblocked[seat]
            for place in range(SAMPLE):
                weight[place] *= unblocked[place]
    for action in range(walk.actions.count):
        if frame.moves[action] != NO_MOVE:
            gain, values = frame.pull[action], frame.action_value[action]
            cost = np.float32(walk.limp_cost if action == CALLS and _would_limp(table) else 0)
            for place in range(SAMPLE):
                gain[place] += values[place] * per_pot - cost
    write_logit_gradient(frame, weight, walk.entropy * walk.floor, walk)
    pass_back(frame, table, walk, batch, deal, scratch)


@vector_kernel
def write_logit_gradient(frame: Frame, weight: np.ndarray, floor: float, walk: Record) -> None:
    """Fills `walk.gradient`, once the frame's `pull` holds all that each action gains.

    An action's advantage counts by the root of its probability. The policy gradient, which counts it by
    the probability, would hardly ever correct a rare action, and an exploiter lives on those.
    """
    mean, total, to_prior = walk.rows[1], walk.rows[2], np.float32(floor)
    for place in range(SAMPLE):
        mean[place] = total[place] = 0
    for action in range(walk.actions.count):
        if frame.moves[action] != NO_MOVE:
            gain, root = frame.pull[action], frame.root[action]
            for place in range(SAMPLE):
                mean[place] += root[place] * gain[place]
                total[place] += root[place]
    for place in range(SAMPLE):
        mean[place] /= total[place]
    for action in range(walk.actions.count):
        if frame.moves[action] != NO_MOVE:
            gain, root, policy = frame.pull[action], frame.root[action], frame.policy[action]
            gradient, prior = walk.gradient[action * SAMPLE :][:SAMPLE], frame.prior[action]
            for place in range(SAMPLE):
                step = root[place] * (gain[place] - mean[place]) + to_prior * (prior - policy[place])
                gradient[place] = -weight[place] * step


@vector_kernel
def pass_back(frame: Frame, table: Table, walk: Record, batch: Batch, deal: int, scratch: Any) -> None:
    """Turns `walk.gradient`, which is of a spot's logits, into that of both towers' outputs."""
    street, count, features = table.street, walk.actions.count, batch.feature_gradients.shape[2]
    for action in range(count):
        of_weights = batch.spot_gradients[street, frame.row][action * features :][:features]
        for feature in range(features):
            of_weights[feature] = 0
        if frame.moves[action] != NO_MOVE:
            gradient = walk.gradient[action * SAMPLE :][:SAMPLE]
            add_rows(gradient, batch.by_holding[street, deal], 0, of_weights, scratch)
    for feature in range(features):
        for action in range(count):
            is_open = frame.moves[action] != NO_MOVE
            walk.by_action[action] = frame.spot_weights[action * features + feature] if is_open else 0
        of_features = batch.feature_gradients[street, deal, feature]
        add_rows(walk.by_action[:count], walk.gradient[:], 0, of_features, scratch)
