"""A state of the ACPC as the fields of PHH, whose players are in the same order."""

import functools
import itertools
from decimal import Decimal
from typing import Any

from holdem_env.core.cards import format_cards
from holdem_env.core.moves import FOLD
from holdem_env.core.rules import Rules
from holdem_env.history.formats.acpc.states import Deck, State, Turns
from holdem_env.history.formats.phh.variants import BET_FIELDS, CODES
from holdem_env.support.errors import InputError

Fields = dict[str, Any]

_deck_of = functools.lru_cache(maxsize=16)(Deck)


def fields_of(state: State, rules: Rules, scale: int = 1) -> Fields:
    """The game and the actions. `scale` is how many of the state's chips make one unit of the fields."""
    shape, players = rules.shape, rules.num_players
    if len(state.holes) != players:
        raise InputError(f"The hand has {len(state.holes)} players, and its game {players}.")
    blinds = [rules.small_blind, rules.big_blind, *[0] * (players - 2)]
    sizes = zip(BET_FIELDS[rules.variant], (rules.unit, rules.unit * shape.bet_sizes[-1]), strict=False)
    fields = {
        "variant": CODES[rules.variant],
        "ante_trimming_status": rules.ante > 0,
        "antes": [rules.ante] * players,
        "blinds_or_straddles": [in_units(chips, scale) for chips in blinds],
        **{name: in_units(chips, scale) for name, chips in sizes},
        "starting_stacks": [in_units(chips, scale) for chips in rules.stacks],
        "actions": _actions(state, rules, scale),
        "hand": state.number,
    }
    if rules.max_raises is not None:
        fields["_max_raises"] = [*rules.raise_caps]
    if scale > 1:
        fields["currency_symbol"] = "¤"  # Any currency, so that pots are split to the cent.
    return fields


def in_units(chips: float, scale: int) -> float:
    return chips if scale == 1 else chips / scale


def _actions(state: State, rules: Rules, scale: int) -> list[str]:
    deck, shape, turns = _deck_of(rules), rules.shape, Turns(rules)
    face_down = "??" * shape.hole_cards
    holes = [format_cards(deck.read(hole)) or face_down for hole in state.holes]
    board = format_cards(deck.read(state.board))
    deals = [f"d db {board[2 * start : 2 * end]}" for start, end in itertools.pairwise(shape.board_sizes)]
    actions = [f"d dh p{player} {hole}" for player, hole in enumerate(holes, 1)]
    dealt, in_hand = 0, dict(enumerate(holes, 1))
    for street, position, move in turns.read(state.betting):
        actions += deals[dealt:street]
        dealt = street
        if move > 0:
            actions.append(f"p{position + 1} cbr {move if scale == 1 else f'{Decimal(move) / scale:f}'}")
        else:
            actions.append(f"p{position + 1} {'f' if move == FOLD else 'cc'}")
        if move == FOLD:
            del in_hand[position + 1]
    wanted = shape.board_sizes[turns.street]
    if len(board) != 2 * wanted or any(len(hole) != len(face_down) for hole in holes):
        raise InputError(
            f"The cards do not fit: in {shape.title} each player has {shape.hole_cards}, and this betting "
            f"needs a board of {wanted}."
        )
    # At the ACPC nobody mucks. After an all-in, PHH turns the hands up before it deals the rest of the board.
    if len(in_hand) > 1 and turns.is_over:
        actions += [f"p{player} sm {hole}" for player, hole in in_hand.items()]
    return actions + deals[dealt : turns.street]
