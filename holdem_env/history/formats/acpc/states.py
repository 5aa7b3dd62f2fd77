"""A hand's state as the ACPC spells it, such as "MATCHSTATE:0:30:cc/r250c/:9s8h|/8c8d5c/6s".

The betting has `f` for a fold, `c` for a check or a call, `r` for a raise, and a slash after each round. In
no-limit a raise gives the player's total for the whole hand, where our moves give that for the round.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from holdem_env.core.cards import RANKS, SUITS
from holdem_env.core.moves import CALL, FOLD
from holdem_env.core.rules import Rules
from holdem_env.history.formats.acpc.games import raise_sizes
from holdem_env.support.errors import InputError, quote

LONGEST_LINE = 2**14  # characters, which is four times the dealer's own limit

_CARDS = r"(?:[2-9TJQKA][cdhs]|\?\?)*+"
_STATE = re.compile(
    r"(?:MATCHSTATE:([0-9])|STATE):([0-9]{1,18}):((?:[fc/]|r[0-9]{0,15}+)*+):"
    rf"({_CARDS}(?:\|{_CARDS})++)((?:/{_CARDS})*+)(?::(.*))?"
)
_ACTION = re.compile(r"[fc/]|r[0-9]*")


class State(NamedTuple):
    """The parts of a line."""

    position: int | None  # of the player that it is sent to, and None in a log
    number: int  # of the hand
    betting: str
    holes: list[str]  # by position, and "" where they are hidden
    board: str  # without its slashes
    rest: str | None  # what follows: a reply's action, or a log's payoffs and names


def parse_state(line: str) -> State:
    """Takes apart a line that starts with MATCHSTATE or STATE."""
    if not (match := len(line) <= LONGEST_LINE and _STATE.fullmatch(line)):
        raise InputError(
            f"{quote(line)} is not a state of the ACPC, which looks like "
            f"'{'STATE' if line.startswith('STATE') else 'MATCHSTATE:0'}:30:cc/r250c/:9s8h|/8c8d5c/6s'."
        )
    position, number, betting, holes, board, rest = match.groups()
    position = None if position is None else int(position)
    return State(position, int(number), betting, holes.split("|"), board.replace("/", ""), rest)


class Deck:
    """The names of a game's cards. The ACPC's small decks have the highest ranks and suits, unlike ours."""

    def __init__(self, rules: Rules) -> None:
        self._shape = shape = rules.shape
        ranks, suits = ({part(card) for card in shape.deck} for part in (lambda c: c // 4, lambda c: c % 4))
        theirs = map("".join, itertools.product(RANKS[-len(ranks) :], SUITS[-len(suits) :]))
        self._names = dict(zip(shape.deck, theirs, strict=True)) | {-1: ""}
        self._cards = {name: card for card, name in self._names.items() if name} | {"??": -1}
        self._rounds = list(itertools.pairwise(shape.board_sizes))

    def read(self, text: str) -> list[int]:
        """Our numbers for cards that are run together, with -1 for "??"."""
        try:
            return [self._cards[text[at : at + 2]] for at in range(0, len(text), 2)]
        except KeyError as error:
            deck = " ".join(filter(None, self._names.values()))
            raise InputError(f"The card {error} is not in the deck of {self._shape.title}: {deck}.") from None

    def spell(self, cards: Sequence[int]) -> str:
        """Cards run together. An unknown one is left out."""
        return "".join([self._names[card] for card in cards])

    def spell_board(self, board: Sequence[int], street: int) -> str:
        """The board up to a street, with a slash before each round's cards."""
        return "".join(["/" + self.spell(board[start:end]) for start, end in self._rounds[:street]])


class Betting:
    """Spells a hand's betting as its moves are made.

    Attributes:
        text: The betting so far.
        street: The round that it has reached.
        earlier: What each player who is not all-in paid in the rounds before.
        bet: The bet of this round.
    """

    def __init__(self, rules: Rules) -> None:
        self.text, self.street, self.earlier = "", 0, 0 if rules.shape.has_blinds else rules.ante
        self.bet, self._is_limit = rules.big_blind, rules.shape.is_limit

    def add(self, move: int) -> None:
        """Adds a fold, a check, a call, or a raise to so many chips for the round."""
        self.text += spell_move(move, self.earlier, self._is_limit)
        self.bet = max(self.bet, move)

    def reach(self, street: int) -> None:
        """Closes the rounds before `street`."""
        if street > self.street:
            self.text += "/" * (street - self.street)
            self.street, self.earlier, self.bet = street, self.earlier + self.bet, 0


def spell_move(move: int, earlier: int, is_limit: bool) -> str:
    """One of our moves, by a player who paid `earlier` in the rounds before."""
    if move > 0:
        return "r" if is_limit else f"r{earlier + move}"
    return "f" if move == FOLD else "c"


class Turns:
    """Reads a hand's betting, in one piece or in several. The engine is left to judge the moves.

    Attributes:
        street: The round that the betting has reached.
        earlier: What each player who is not all-in paid in the rounds before.
    """

    def __init__(self, rules: Rules) -> None:
        shape = rules.shape
        self.street, self.earlier = 0, 0 if shape.has_blinds else rules.ante
        self._bet, self._rounds, self._stacks = rules.big_blind, len(shape.streets), rules.stacks
        self._sizes = raise_sizes(shape, rules.unit) if shape.is_limit else None
        self._can_act = [True] * rules.num_players
        self._waiting = {*range(rules.num_players)}  # to answer the bet, or to have a first turn
        # The first round starts after the big blind, which heads-up is position 0.
        self._last = -1 if not shape.has_blinds else 0 if rules.num_players == 2 else 1

    def read(self, betting: str) -> Iterator[tuple[int, int, int]]:
        """Yields the street, the position and the move of each action, in the form that `Hand.play` takes."""
        for action in _ACTION.findall(betting):
            if action == "/":
                self.street, self.earlier, self._bet = self.street + 1, self.earlier + self._bet, 0
                self._last, self._waiting = -1, self._able() if sum(self._can_act) > 1 else set()
                if self.street == self._rounds:
                    raise InputError(f"The betting has more rounds than the game's {self._rounds}.")
                continue
            self._last = position = self._next_position()
            behind = self._stacks[position] - self.earlier
            move = FOLD if action == "f" else CALL if action == "c" else self._raise_to(action, behind)
            self._bet = max(self._bet, move)
            self._can_act[position] = move != FOLD and behind > self._bet
            self._waiting = (self._able() if move > 0 else self._waiting) - {position}
            yield self.street, position, move

    @property
    def is_over(self) -> bool:
        """Whether the last round has ended."""
        return self.street == self._rounds - 1 and not self._waiting

    def _able(self) -> set[int]:
        return {position for position, can_act in enumerate(self._can_act) if can_act}

    def _next_position(self) -> int:
        players = len(self._can_act)
        for position in range(self._last + 1, self._last + 1 + players):
            if self._can_act[position % players]:
                return position % players
        raise InputError("The betting goes on, though by the game's stacks nobody is left to act.")

    def _raise_to(self, action: str, behind: int) -> int:
        if (self._sizes is None) == (action == "r"):
            kind = "no-limit game has an amount" if action == "r" else "limit game has no amount"
            raise InputError(f"The action {action!r} is of another game: a raise in a {kind}.")
        if self._sizes:
            amount = min(self._bet + self._sizes[self.street], behind)
        else:
            amount = int(action[1:]) - self.earlier
        if not self._bet < amount <= behind:
            raise InputError(
                f"The action {action!r} is no raise that the game allows: the bet is "
                f"{self.earlier + self._bet} in all, and the player's stack {self.earlier + behind}."
            )
        return amount
