"""The kernels that turn actions into moves and back, and say which actions are legal."""

import numpy as np

from holdem_env.core.betting import default_move, legal_move
from holdem_env.core.moves import ALL_IN, CALL, CHECK, FOLD, MUCK, NO_MOVE, SHOW
from holdem_env.core.table import SHOWDOWN, Record, Table, may_raise, record_type
from holdem_env.support.instructions import pick
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel, vector_kernel

KINDS = ("menu", "exact", "continuous", "push-fold")
MENU, EXACT, CONTINUOUS, PUSH_FOLD = range(4)
ON_ILLEGAL = ("check-fold", "nearest", "error")
CHECK_FOLD, NEAREST, ERROR = range(3)

MAX_BET_SIZES = 250
SMALLEST = 0.0  # The size that stands for the smallest raise.

ACTIONS = record_type(
    [
        ("kind", "i8"),
        ("count", "i8"),  # the width of a mask; with CONTINUOUS, its three choices
        ("sizes", "f8", (MAX_BET_SIZES,)),  # pot fractions
    ]
)

# 0.29 of 100 is 29, though the product of the two floats is a little less.
_NUDGE = 1 + 2.0**-51


@inline_kernel
def _raise_by(pot: float, bet: int, fraction: float) -> int:
    return bet + int(min(pot * fraction * _NUDGE, 2.0**62))


@inline_kernel
def pot_raise(table: Table, fraction: float) -> int:
    """What a raise of a fraction of the pot goes to, legal or not."""
    return _raise_by(float(table.pot + table.to_call), table.current_bet, fraction)


@inline_kernel
def _sized_raise(table: Table, size: float) -> int:
    return pick(size == SMALLEST, table.min_raise_to, pot_raise(table, size))


@inline_kernel
def _is_offered(table: Table, actions: Record, slot: int) -> bool:
    """Whether a size makes a legal raise that is short of the largest and repeats no earlier one."""
    floor = table.min_raise_to - 1
    if slot > 0:
        floor = max(
            floor, _sized_raise(table, actions.sizes[0]), _sized_raise(table, actions.sizes[slot - 1])
        )
    return floor < _sized_raise(table, actions.sizes[slot]) < table.max_raise_to


@inline_kernel
def _passive_move(table: Table, actions: Record, action: int) -> int:
    """The move of action 0 or 1."""
    if table.phase == SHOWDOWN:
        return SHOW if action else MUCK
    owes = table.to_call > 0
    stay = pick(owes, CALL, CHECK)
    if actions.kind == PUSH_FOLD and may_raise(table):
        stay = table.max_raise_to
    return pick(action == 0, pick(owes, FOLD, NO_MOVE), stay)


@inline_kernel
def intended_move(table: Table, actions: Record, action: int) -> int:
    """What a discrete action stands for. It is the actor's move if the action is not masked."""
    if actions.kind == EXACT:
        raise_to = action - 2
    else:
        size = actions.sizes[np.uint64(min(max(action - 2, 0), MAX_BET_SIZES - 1))]
        raise_to = pick(action == actions.count - 1, table.max_raise_to, _sized_raise(table, size))
    return pick(action < 2, _passive_move(table, actions, action), raise_to)


@inline_kernel
def move_of(table: Table, actions: Record, action: int) -> int:
    """The move that a discrete action makes for the actor, or `NO_MOVE` if it is masked."""
    move = intended_move(table, actions, action)
    if action >= 2 and actions.kind == EXACT:
        return legal_move(table, move)
    is_sized = 2 <= action < actions.count - 1
    return NO_MOVE if is_sized and not _is_offered(table, actions, action - 2) else move


@inline_kernel
def write_mask(table: Table, actions: Record, mask: np.ndarray, row: int) -> None:
    """Marks the actor's legal actions in `mask[row]`: those to which `move_of` gives a move."""
    mask[row, 0] = (table.to_call > 0) | (table.phase == SHOWDOWN)
    mask[row, 1] = 1
    if actions.kind == EXACT:
        for amount in range(actions.count - 2):
            mask[row, 2 + amount] = (
                (amount > 0) & (table.min_raise_to <= amount) & (amount <= table.max_raise_to)
            )
    elif not may_raise(table):
        mask[row, 2:] = 0
    elif actions.kind != PUSH_FOLD:
        floor, largest, sizes = table.min_raise_to - 1, table.max_raise_to, actions.count - 3
        pot, bet, first = float(table.pot + table.to_call), table.current_bet, 0
        if actions.sizes[0] == SMALLEST:
            mask[row, 2], floor, first = table.min_raise_to < largest, table.min_raise_to, 1
        for slot in range(np.uint64(first), np.uint64(max(sizes, 0))):  # Unsigned, to spare a check of sign.
            amount = _raise_by(pot, bet, actions.sizes[slot])
            mask[row, np.uint64(2) + slot] = (floor < amount) & (amount < largest)
            floor = max(floor, amount)
        mask[row, np.uint64(2 + sizes)] = 1


@inline_kernel
def write_waiting_mask(mask: np.ndarray, row: int, forced: bool) -> None:
    """The mask of a seat that is not due: empty, or only action 1 at a forced step."""
    for action in range(mask.shape[1]):
        mask[row, action] = 0
    mask[row, 1] = forced


@inner_kernel
def nearest_action(table: Table, actions: Record, move: int) -> int:
    """The legal action most like a move. Raises are compared by the ratio of what they add to the bet."""
    if move == MUCK or (move == FOLD and table.to_call > 0):
        return 0
    if move == ALL_IN:
        move = table.max_raise_to  # In a limit game that need not be every chip.
    if move <= 0 or not may_raise(table) or actions.kind == PUSH_FOLD:
        return 1
    move = min(max(move, table.min_raise_to), table.max_raise_to)
    if actions.kind == EXACT:
        return min(2 + move, actions.count - 1)
    nearest, gap = 1, np.inf
    for action in range(2, actions.count):
        amount = move_of(table, actions, action)
        if amount != NO_MOVE:
            ratio = (amount - table.current_bet) / (move - table.current_bet)
            if max(ratio, 1 / ratio) < gap:
                nearest, gap = action, max(ratio, 1 / ratio)
    return nearest


@inner_kernel
def stand_in(table: Table, actions: Record, action: int, on_illegal: int) -> int:
    """The move that is made in place of a masked action."""
    if on_illegal != NEAREST:
        return default_move(table)
    wanted = FOLD if action == 0 else max(intended_move(table, actions, action), 1)
    return move_of(table, actions, nearest_action(table, actions, wanted))


@inline_kernel
def continuous_move(table: Table, actions: Record, choice: float, size: float) -> int:
    """The move of a continuous action, which is always legal."""
    if choice < -1 / 3 and _passive_move(table, actions, 0) != NO_MOVE:
        return _passive_move(table, actions, 0)
    if choice <= 1 / 3 or not may_raise(table):
        return _passive_move(table, actions, 1)
    low, high = table.min_raise_to, table.max_raise_to
    return min(max(round(low * (high / low) ** ((size + 1) / 2)), low), high)


@vector_kernel
def first_outside(actions: np.ndarray, count: int) -> int:
    """The index of the first action that is not from 0 to `count - 1`, or -1."""
    first = len(actions)
    for i in range(len(actions)):  # With no early exit, the loop takes several actions at a time.
        is_outside = np.uint64(actions[i]) >= np.uint64(count)  # A negative number becomes a huge one.
        first = min(first, i if is_outside else len(actions))
    return first if first < len(actions) else -1


@kernel
def write_masks(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray, mask: np.ndarray
) -> None:
    for i in range(len(rows)):
        if tables[rows[i]].actor == seats[i]:
            write_mask(tables[rows[i]], actions[0], mask, i)
        else:
            write_waiting_mask(mask, i, False)


@kernel
def write_menus(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, actions: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        for action in range(out.shape[1]):
            out[i, action] = move_of(table, actions[0], action) if table.actor == seats[i] else NO_MOVE


@kernel
def write_nearest(
    tables: np.ndarray, rows: np.ndarray, actions: np.ndarray, moves: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        for column in range(moves.shape[1]):
            move = moves[i, column]
            out[i, column] = nearest_action(table, actions[0], legal_move(table, move) or move)


@kernel
def write_continuous(
    tables: np.ndarray, rows: np.ndarray, actions: np.ndarray, chosen: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        out[i] = continuous_move(tables[rows[i]], actions[0], chosen[i, 0], chosen[i, 1])
