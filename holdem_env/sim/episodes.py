"""How a table starts an episode, goes from hand to hand, and ends one."""

from holdem_env.core.dealer import RULES, apply_rules, draw_for_button, players_with_chips, post_blinds
from holdem_env.core.deck import CARDS, STACKS, deal_cards, draw, table_stream
from holdem_env.core.match import move_on
from holdem_env.core.table import Record, Table, record_type
from holdem_env.encoding.menu import ACTIONS
from holdem_env.support.jit import inline_kernel, kernel

GAME = record_type(
    [
        ("match", "i8"),  # 1 if stacks carry over
        ("max_hands", "i8"),  # in an episode
        ("stack_low", "i8"),  # both 0 if the rules give the stacks
        ("stack_high", "i8"),
        ("on_illegal", "i8"),
        ("rules", RULES),
        ("actions", ACTIONS),
    ]
)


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
    if game.match:
        table.button = draw_for_button(table)
    else:
        table.button = (table.table_number + table.hand_number) % table.num_players


@inline_kernel
def is_terminated(table: Table, game: Record) -> bool:
    """Whether the hand that has just ended was the natural end of its episode."""
    return not game.match or players_with_chips(table) < 2


@kernel
def deal_next(table: Table, game: Record, new_episode: bool) -> None:
    """Deals a table's next hand: the first of a new episode, or one more of its match."""
    if new_episode:
        seat_episode(table, game)
    else:
        move_on(table)
    deal_cards(table, table_stream(table, CARDS))
    post_blinds(table, game.rules)
