"""How a table starts an episode, goes from hand to hand, and ends one."""

import numpy as np

from holdem_env.core.dealer import (
    apply_rules,
    draw_for_button,
    players_with_chips,
    post_blinds,
    start_on_street,
)
from holdem_env.core.deck import CARDS, STACKS, deal_cards, draw, table_stream
from holdem_env.core.levels import TOURNAMENT, enter_level
from holdem_env.core.match import move_on
from holdem_env.core.places import award_places
from holdem_env.core.table import (
    BETTING,
    MAX_SEATS,
    PREFLOP,
    RULES,
    TABLE,
    Record,
    Table,
    copy_opening,
    next_seat,
    record_type,
)
from holdem_env.encoding.menu import ACTIONS
from holdem_env.ranges.deals import DEALS, deal_from_ranges
from holdem_env.support.jit import inline_kernel, kernel

HAND, MATCH, SERIES = range(3)

GAME = record_type(
    [
        ("episode", "i8"),
        ("max_hands", "i8"),  # in an episode
        ("stack_low", "i8"),  # both 0 if the rules give the stacks
        ("stack_high", "i8"),
        ("on_illegal", "i8"),
        ("first_street", "i8"),  # PREFLOP, or else that of a subgame
        ("pot", "i8"),  # of a subgame
        ("rules", RULES),  # of the first level
        ("actions", ACTIONS),
        ("tournament", TOURNAMENT),  # of a match
        ("deals", DEALS),  # of a subgame
    ]
)


# Where chance gives an episode nothing but its cards, it starts as a copy of the one with the same button.
OPENINGS = record_type([("buttons", "i8"), ("by_button", TABLE, (MAX_SEATS,))])


def prepare_openings(openings: np.ndarray, games: np.ndarray) -> None:
    """Fills an array of one `OPENINGS` for an array of one `GAME`, if its episodes can start as copies."""
    game, tables = games[0], openings["by_button"][0]
    if game.episode != MATCH and not game.stack_high and game.first_street == PREFLOP:
        tables = tables[: game.rules.num_players]
        tables["table_number"], tables["hand_number"] = np.arange(len(tables)), -1
        for table in tables:
            deal_next(table, game, True)
        if (tables["phase"] == BETTING).all():  # A hand without a turn goes straight to the cards.
            openings["buttons"] = len(tables)


@inline_kernel
def _rotating_button(table: Table, num_players: int) -> int:
    return (table.table_number + table.hand_number) % num_players


@inline_kernel
def deal_as_copy(table: Table, openings: Record) -> None:
    """`deal_next` for a new episode, without the work that `prepare_openings` has done."""
    table.hand_number += 1
    copy_opening(table, openings.by_button[_rotating_button(table, openings.buttons)])
    deal_cards(table, table_stream(table, CARDS))


@inline_kernel
def seat_episode(table: Table, game: Record) -> None:
    """Sets the stacks and the button for an episode that starts at the table's next hand number."""
    table.hand_number += 1
    table.episode_hands = table.moved = 0
    apply_rules(table, game.rules)
    if game.stack_high:
        stream = table_stream(table, STACKS)
        for seat in range(table.num_players):
            stream, extra = draw(stream, game.stack_high - game.stack_low + 1)
            table.stack[seat] = table.episode_stack[seat] = game.stack_low + extra
    if game.episode == MATCH:
        table.button = draw_for_button(table)
    else:
        table.button = _rotating_button(table, table.num_players)


@inline_kernel
def _restore_stacks(table: Table) -> None:
    """Readies a table for the next hand of its series."""
    table.hand_number += 1
    table.episode_hands += 1
    table.button = next_seat(table, table.button)
    for seat in range(table.num_players):
        table.stack[seat] = table.episode_stack[seat]


@inline_kernel
def deal(table: Table, game: Record) -> None:
    if game.first_street == PREFLOP:
        deal_cards(table, table_stream(table, CARDS))
    else:
        deal_from_ranges(table, game.deals, table_stream(table, CARDS))


@inline_kernel
def open_hand(table: Table, game: Record) -> None:
    """Takes the forced bets of a hand that has been dealt."""
    if game.first_street != PREFLOP:
        start_on_street(table, game.first_street, game.pot)
    elif game.episode == MATCH:
        enter_level(table, game.tournament)
        post_blinds(table, game.tournament.levels[table.level])
    else:
        post_blinds(table, game.rules)


@kernel
def deal_next(table: Table, game: Record, new_episode: bool) -> None:
    """Deals a table's next hand: the first of a new episode, or one more of its match or series."""
    if new_episode:
        seat_episode(table, game)
    elif game.episode == MATCH:
        move_on(table)
    else:
        _restore_stacks(table)
    deal(table, game)
    open_hand(table, game)


@inline_kernel
def end_hand(table: Table, game: Record, learner: int) -> tuple[bool, bool]:
    """Whether a hand that is over terminates its episode, and whether it was the last that is allowed.

    In a match it gives out places, and the episode also ends if the seat `learner` is bust.
    """
    is_last = table.episode_hands + 1 >= game.max_hands
    if game.episode != MATCH:
        return game.episode == HAND, is_last
    award_places(table, is_last)
    return players_with_chips(table) < 2 or (learner >= 0 and table.stack[learner] == 0), is_last
