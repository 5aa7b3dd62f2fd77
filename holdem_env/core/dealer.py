"""Starting a hand: the button, antes and blinds.

`post_blinds` does it by a table's `Rules`. A real history, whose forced bets may be anything, calls the
steps itself: `seat_players`, the posts, then `open_betting`.
"""

import functools

import numpy as np
from numba import literal_unroll

from holdem_env.core.betting import full_raise_can_grow, pass_turn, pay, wager
from holdem_env.core.deck import BUTTON, draw_card, table_stream
from holdem_env.core.ranking import rank_of
from holdem_env.core.rules import Rules
from holdem_env.core.table import (
    ACTIVE,
    BETTING,
    NOT_ACTED,
    OUT,
    PREFLOP,
    RULES,
    SINGLE_RULES,
    Record,
    Table,
    left_of,
    next_seat,
    round_bet,
    seat_index,
    shape_of,
)
from holdem_env.support.jit import inline_kernel, inner_kernel
from holdem_env.support.settings import declared


@functools.lru_cache(maxsize=256)
def rules_record(rules: Rules) -> np.ndarray:
    """`rules` as the kernels read them: an array of one `RULES` record, shared and not to be changed."""
    record = np.zeros(1, RULES)
    for name in SINGLE_RULES:
        value, choices = getattr(rules, name), declared(Rules)[name].choices
        record[name] = choices.index(value) if choices else value or 0
    record["big_blind"] = rules.unit
    record["max_raises"][0, : len(rules.raise_caps)] = rules.raise_caps
    record["stack"][0, : rules.num_players] = rules.stacks
    return record


@inline_kernel
def seat_players(table: Table) -> None:
    """Clears the last hand, and deals in every seat that has chips in `table.stack`."""
    table.phase = BETTING
    table.street = table.first_street = table.last_betting_street = PREFLOP
    table.move_count = table.raise_marks = 0
    table.raises = table.pot = table.dead_money = 0
    table.players_in = players_with_chips(table)
    for seat in range(table.num_players):
        table.starting_stack[seat] = table.stack[seat]
        table.status[seat] = ACTIVE if table.stack[seat] > 0 else OUT
        table.shown[seat] = False
        table.bet[seat] = table.paid[seat] = 0
        table.acted_at[seat] = NOT_ACTED


@inline_kernel
def post_ante(table: Table, seat: int, chips: int) -> None:
    """An ante that counts toward the seat's total for pots, and not toward its bet."""
    table.paid[seat] += pay(table, seat, chips)


@inline_kernel
def post_dead(table: Table, seat: int, chips: int) -> None:
    """Chips that go whole to the main pot and count toward nobody's total."""
    table.dead_money += pay(table, seat, chips)


@inner_kernel
def open_betting(table: Table, bet: int, last_blind: int) -> None:
    """Starts the first round left of `last_blind`. The bet is the full blind, even if it was short."""
    table.current_bet = bet
    table.full_raise = max(bet, round_bet(table)) if full_raise_can_grow(table) else round_bet(table)
    pass_turn(table, last_blind)


@inline_kernel
def apply_settings(table: Table, rules: Record) -> None:
    """Sets a table to `rules`, and leaves its stacks."""
    for name in literal_unroll(SINGLE_RULES):
        table[name] = rules[name]
    for street in range(len(rules.max_raises)):
        table.max_raises[street] = rules.max_raises[street]


@inline_kernel
def apply_rules(table: Table, rules: Record) -> None:
    """Sets a table to `rules`, with their starting stacks."""
    apply_settings(table, rules)
    for seat in range(rules.num_players):
        table.stack[seat] = table.episode_stack[seat] = rules.stack[seat]


@inline_kernel
def _name_blinds(table: Table) -> None:
    """A game without blinds names their seats too, since the button moves by them."""
    table.small_blind_seat = table.button if table.players_in == 2 else left_of(table, table.button)
    table.big_blind_seat = left_of(table, table.small_blind_seat)


@inner_kernel
def start_on_street(table: Table, street: int, pot: int) -> None:
    """In place of `post_blinds`, starts a heads-up hand on `street`. Each stack pays half of `pot`."""
    seat_players(table)
    _name_blinds(table)
    for seat in range(table.num_players):
        post_ante(table, seat, pot // 2)
    table.street = table.first_street = street
    open_betting(table, 0, table.button)


@inner_kernel
def post_blinds(table: Table, rules: Record) -> None:
    """Starts a hand on a table whose stacks, button and cards are set."""
    seat_players(table)
    _name_blinds(table)
    if rules.ante:
        for seat in range(table.num_players):
            post_ante(table, seat, rules.ante)
    if not shape_of(table).has_blinds:
        open_betting(table, 0, table.button)
        return
    wager(table, seat_index(table.small_blind_seat), rules.small_blind)
    wager(table, seat_index(table.big_blind_seat), rules.big_blind)
    if rules.big_blind_ante:
        post_dead(table, table.big_blind_seat, rules.big_blind_ante)
    bet, last_blind = rules.big_blind, table.big_blind_seat
    if rules.straddle and table.players_in > 2:
        bet, last_blind = rules.straddle, left_of(table, last_blind)
        wager(table, last_blind, bet)
    open_betting(table, bet, last_blind)


@inner_kernel
def draw_for_button(table: Table) -> int:
    """The seat with chips that draws the highest card. Those who tie on rank draw again."""
    stream = table_stream(table, BUTTON)
    drawing = 0  # a bit for each seat
    for seat in range(table.num_players):
        drawing |= (1 if table.stack[seat] > 0 else 0) << seat
    while True:
        used, highest, leader, leaders = 0, -1, 0, 0
        for seat in range(table.num_players):
            if drawing >> seat & 1:
                stream, used, card = draw_card(stream, used)
                if rank_of(card) > highest:
                    highest, leader, leaders = rank_of(card), seat, 0
                if rank_of(card) == highest:
                    leaders |= 1 << seat
        if leaders == 1 << leader:
            return leader
        drawing = leaders


@inline_kernel
def players_with_chips(table: Table) -> int:
    count = 0
    for seat in range(table.num_players):
        count += 1 if table.stack[seat] > 0 else 0
    return count


@inline_kernel
def _next_with_chips(table: Table, seat: int) -> int:
    seat = next_seat(table, seat)
    while table.stack[seat] == 0:
        seat = next_seat(table, seat)
    return seat


@inner_kernel
def next_button(table: Table) -> int:
    """The button of a match's next hand. When two are left, nobody pays the big blind twice running."""
    if players_with_chips(table) == 2:
        return _next_with_chips(table, _next_with_chips(table, table.big_blind_seat))
    return _next_with_chips(table, table.button)
