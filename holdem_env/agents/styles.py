"""Two baselines that look at their cards: a sound beginner and a careless one."""

import numpy as np

from holdem_env.agents.base import Agent, BoundPolicy, check_views
from holdem_env.agents.hand_grades import (
    MONSTER,
    STRONG,
    TIER,
    TOP_3,
    TOP_5,
    TOP_10,
    TOP_15,
    TOP_25,
    TOP_40,
    TOP_60,
    WEAK,
    count_outs,
    grade,
)
from holdem_env.agents.rules_of_thumb import (
    chance_to_hit,
    nearest_raise,
    sized_raise,
    stake_and_price,
    yet_to_act,
)
from holdem_env.agents.turns import certainties
from holdem_env.core.moves import CALL, FOLD, MUCK, SHOW
from holdem_env.core.pots import board_cards
from holdem_env.core.ranking import card_bit
from holdem_env.core.showdown import is_beaten
from holdem_env.core.table import (
    FLOP,
    PREFLOP,
    SHOWDOWN,
    Table,
    board_size,
    cards_to_come,
    first_kept_move,
    is_whole_hole,
    move_at,
    new_tables,
    shape_of,
)
from holdem_env.encoding.menu import pot_raise
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.strength import cards_ahead
from holdem_env.encoding.views import Views, seen_of
from holdem_env.support.jit import bind, inline_kernel, inner_kernel, kernel

# The worst tier that raises first, by the number of players who have yet to act.
_OPENS = np.array([TOP_15, TOP_60, TOP_40, TOP_25, TOP_15, TOP_15, TOP_10, TOP_10, TOP_10, TOP_10])
# From `AIR` to `STRONG`: the most of the pot that a call will pay. A bet of the pot asks a third.
_WORTH = np.array([0, 0.2, 0.3, 0.5])
_SHORT_STACK = 12  # big blinds
_ORDINARY_RAISE = 6  # big blinds


class _Style(Agent):
    _tight: bool

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        moves = np.empty((len(views), 1), np.int64)
        _decide(*seen_of(views), views.hole.astype(np.int8), self._tight, new_tables(1), moves)
        return moves, certainties(len(moves))

    def _bind(self, seen: TrustedSeen, hole: np.ndarray) -> BoundPolicy:
        moves = np.empty((1, 1), np.int64)
        return bind(_decide, *seen, hole, self._tight, new_tables(1), moves), moves, np.ones((1, 1))


class TightAggressive(_Style):
    """Folds weak starting hands, raises strong ones, opens wider late, and minds its kicker and the odds."""

    _tight = True


class LoosePassive(_Style):
    """Limps most hands from every seat, bets tiny, and pays any price with a pair or a draw."""

    _tight = False


@inline_kernel
def _give_up(table: Table) -> int:
    return FOLD if table.to_call > 0 else CALL


@inline_kernel
def _raised_last(table: Table) -> bool:
    for number in range(table.move_count - 1, first_kept_move(table) - 1, -1):
        if move_at(table, number).kind > 0:
            return move_at(table, number).seat == table.actor
    return False


@inner_kernel
def _tight_preflop(table: Table, tier: int) -> int:
    stake, price = stake_and_price(table)
    short = stake <= _SHORT_STACK * table.big_blind
    duel, behind = table.players_in == 2, yet_to_act(table)
    # The worst tiers that raise and that call.
    if table.raises == 0:
        limped = table.players_in - 1 > behind
        raises = min(_OPENS[behind], TOP_15) if limped else _OPENS[behind]
        calls = TOP_40 if price <= 0.25 else TOP_15
    elif table.raises == 1 and table.current_bet <= _ORDINARY_RAISE * table.big_blind and not short:
        raises = TOP_10 if duel else TOP_5
        calls = TOP_25 if behind == 0 else TOP_10
        if duel and price <= 0.36:
            calls = TOP_60 if shape_of(table).is_limit else TOP_40
    else:
        raises = TOP_3
        if short:
            raises = TOP_25 if duel else TOP_10
        calls = TOP_10 if duel else TOP_5
        if price <= 0.3:
            calls = TOP_40
    if tier <= raises:
        size = 0.75 if table.raises == 0 else 1.0
        return nearest_raise(table, table.max_raise_to) if short else sized_raise(table, size, stake)
    return CALL if tier <= calls or price <= 0.1 else _give_up(table)


@inner_kernel
def _tight_postflop(table: Table, strength: int, outs: int) -> int:
    stake, price = stake_and_price(table)
    duel = table.players_in == 2
    # A limit bet risks little and is called by much, so it takes a grade less to make one.
    thinner = int(shape_of(table).is_limit and duel and table.raises < 2)
    if table.to_call == 0:
        continues = table.street == FLOP and duel and _raised_last(table)
        if strength >= STRONG - thinner or continues or (duel and outs >= 8):
            return sized_raise(table, 2 / 3, stake)
        return CALL
    if strength >= MONSTER - thinner:
        return sized_raise(table, 1.0, stake)
    worth = _WORTH[strength]
    if table.raises > 1:
        worth *= 0.8
    all_in = table.bet[table.actor] + table.to_call >= stake
    return CALL if price <= max(worth, chance_to_hit(table, outs, all_in)) else FOLD


@inline_kernel
def _loose_preflop(table: Table, tier: int, suited: bool) -> int:
    if tier == TOP_3 and table.raises == 0:
        return nearest_raise(table, 0)
    if table.current_bet <= _ORDINARY_RAISE * table.big_blind:
        return CALL if tier <= TOP_60 or suited else _give_up(table)
    return CALL if tier <= TOP_40 else _give_up(table)


@inline_kernel
def _loose_postflop(table: Table, strength: int, outs: int) -> int:
    if strength >= STRONG and table.to_call == 0:
        return nearest_raise(table, pot_raise(table, 0.2))
    return CALL if strength >= WEAK or outs > 0 else _give_up(table)


@inner_kernel
def _with_one_card(table: Table, card: int, tight: bool) -> int:
    """The move in Leduc or Kuhn, by the share of the unseen cards that are ahead of this one."""
    ahead = cards_ahead(table, card_bit(card), board_cards(table, board_size(table)))[0]
    if not tight:
        return nearest_raise(table, 0) if ahead == 0 and table.to_call == 0 else CALL
    if ahead == 0 or (ahead <= 0.25 and table.to_call == 0):
        return nearest_raise(table, 0)
    return CALL if ahead <= 0.5 else _give_up(table)


@kernel
def _decide(
    tables: np.ndarray,
    rows: np.ndarray,
    seats: np.ndarray,
    hole: np.ndarray,
    tight: bool,
    scratch: np.ndarray,
    moves: np.ndarray,
) -> None:
    for i in range(len(rows)):
        table, one, other = tables[rows[i]], int(hole[i, 0]), int(hole[i, 1])
        if table.actor != seats[i] or not is_whole_hole(table, one, other):
            move = CALL
        elif table.phase == SHOWDOWN:
            # A view's table does not hold the seat's own cards, so the engine is asked about a copy.
            scratch[0] = table
            scratch[0].hole[seats[i], 0], scratch[0].hole[seats[i], 1] = one, other
            move = MUCK if tight and is_beaten(scratch[0], seats[i]) else SHOW
        elif shape_of(table).hole_cards == 1:
            move = _with_one_card(table, one, tight)
        elif table.street == PREFLOP:
            tier, suited = int(TIER[one, other]), one & 3 == other & 3
            move = _tight_preflop(table, tier) if tight else _loose_preflop(table, tier, suited)
        else:
            cards, board = card_bit(one) | card_bit(other), board_cards(table, board_size(table))
            strength = grade(cards, board)
            outs = count_outs(cards, board) if cards_to_come(table) else 0
            move = _tight_postflop(table, strength, outs) if tight else _loose_postflop(table, strength, outs)
        moves[i, 0] = move
