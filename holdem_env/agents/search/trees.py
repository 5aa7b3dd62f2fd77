"""The lines that the search solves. A few sizes and raises bound a tree, however deep the stacks are."""

import functools

from holdem_env.agents.search.spots import Endgame
from holdem_env.core.hand import Hand
from holdem_env.core.table import RIVER, TURN
from holdem_env.encoding.actions import Actions
from holdem_env.solving.bet_sizes import moves_on_menu
from holdem_env.solving.betting_tree import BettingTree


def _menus(*sizes: tuple[float, ...]) -> list[Actions]:
    return [Actions("menu", one) for one in (*sizes, ())]


# In pots: a street's bets, then its raises, then its re-raises. After those only all-in is left.
_SIZES = {TURN: _menus((0.25, 0.5, 1), (1,)), RIVER: _menus((0.25, 0.5, 1, 2), (0.5, 1), (1,))}
# The rivers of a turn's tree only give it values. Each is solved again when it comes.
_LOOKAHEAD = _menus((0.75,), (1,))
# In pots, by a tree's first street. A larger all-in gains little, and needs several times the iterations.
_LARGEST_ALL_IN = {TURN: 4, RIVER: 16}
MOST_MOVES = 2 + max(menu.count for menus in _SIZES.values() for menu in menus)


@functools.lru_cache(maxsize=256)
def betting_tree(endgame: Endgame, moves: tuple[int, ...], added: int | None = None) -> BettingTree:
    """The lines after some moves of an endgame's street. `added` is another move for whoever is due."""
    start = endgame.hand()
    for move in moves:
        start.play(move)
    skipped = max(_raises(start) - 1, 0)  # However many raises there were, one more need not be all-in.

    def menu(hand: Hand) -> list[int]:
        if hand.street != start.street:
            menus, raises = _LOOKAHEAD, _raises(hand)
        else:
            menus, raises = _SIZES[endgame.street], _raises(hand) - skipped
        listed = moves_on_menu(menus[min(raises, len(menus) - 1)], hand)
        if hand.max_raise_to in listed and _size_of_all_in(hand) > _LARGEST_ALL_IN[endgame.street]:
            listed.remove(hand.max_raise_to)
        is_root = hand.record["move_count"].item() == len(moves)
        return [*listed, added] if added and is_root else listed

    return BettingTree(start, menu)


def _size_of_all_in(hand: Hand) -> float:
    return ((hand.max_raise_to or 0) - max(hand.bets)) / (hand.pot + hand.to_call)


def _raises(hand: Hand) -> int:
    return hand.record["raises"].item()
