"""The dealer's side of the ACPC protocol, towards one player.

It works from the player's own view of the table, so no card that is hidden can reach a message.
"""

import collections
import re
from collections.abc import Sequence
from typing import NamedTuple

from holdem_env.core.moves import CALL, FOLD, RAISE
from holdem_env.core.rules import Rules
from holdem_env.core.table import OVER, Table
from holdem_env.history.formats.acpc.states import Betting, Deck
from holdem_env.protocols.peers import Peer, PeerError
from holdem_env.support.errors import InputError, quote

# `MOVE` records, as tuples.
Moves = Sequence[tuple[int, float, int, int, int, bool]]

# All the spellings that the ACPC's dealer takes.
_ACTION = re.compile(r"(f)(?:old|0)?|(?:c|k|call|check)[0-9]*|([rb])(?:(-?[0-9]{1,18})(?:\.[0-9]*)?)?", re.I)
_VERSION = re.compile(r"VERSION:2\.[0-9]+\.[0-9]+")


class Messages:
    """Spells the states that a dealer sends to one player: one as each hand starts, and one for each move."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._deck, self._number = rules, Deck(rules), -1
        self._hand: object = None
        self._moves: Moves = []
        self._start = self._holes = self._board = ""  # the parts of a state that most moves leave alone
        self.betting = Betting(rules)
        self.is_stuck = False  # The hand has a move that the protocol cannot spell.

    def catch_up(self, table: Table, seat: int, hole: list[int], moves: Moves) -> list[str]:
        """The states since the last call, up to that of `table`. A hand that was broken off is left so."""
        button, told, made = int(table["button"]), len(self._moves), len(moves)
        hand, states = (int(table["hand_number"]), button, seat, hole), []
        if hand != self._hand or made <= told or moves[:told] != self._moves:
            states, told = [self._start_hand(button, seat, hole)], 0
        self._hand, self._moves, betting = hand, moves, self.betting
        for count, (amount, _, _, _, kind, _) in enumerate(moves[told:], told + 1):
            # The ACPC's own parser refuses a fold where a check is free.
            self.is_stuck |= kind == FOLD and amount == betting.bet
            if self.is_stuck:
                break
            betting.add(amount if kind == RAISE else kind)
            if (street := moves[count][3] if count < made else int(table["street"])) > betting.street:
                betting.reach(street)
                self._board = self._deck.spell_board(table["board"].tolist(), street)
            if count == made and int(table["phase"]) == OVER:
                shown = table["hole"][: self._rules.num_players].tolist()
                shown[seat] = hole
                self._holes = "|".join(map(self._deck.spell, shown[button + 1 :] + shown[: button + 1]))
            states.append(f"{self._start}{betting.text}:{self._holes}{self._board}")
        return states

    def _start_hand(self, button: int, seat: int, hole: list[int]) -> str:
        """Returns its first state."""
        players = self._rules.num_players
        position = (seat - button - 1) % players
        self._number, self.betting, self.is_stuck = self._number + 1, Betting(self._rules), False
        self._start, self._board = f"MATCHSTATE:{position}:{self._number}:", ""
        self._holes = "|" * position + self._deck.spell(hole) + "|" * (players - 1 - position)
        return f"{self._start}:{self._holes}"


class Question(NamedTuple):
    """A state that waits for a reply, and what the reply may do."""

    state: str
    earlier: int  # the player's chips of the rounds before
    to_call: int
    min_raise_to: int
    max_raise_to: int


class Dealing:
    """Deals to the player at the other end of a connection, one hand at a time.

    Raises:
        EOFError: The player has closed the connection. `PeerError` is for every other fault of the player's.
    """

    def __init__(self, peer: Peer, rules: Rules) -> None:
        self._peer, self._messages, self._is_limit = peer, Messages(rules), rules.shape.is_limit
        self._unanswered = collections.deque[str](maxlen=1000)
        if not _VERSION.fullmatch(greeting := self._receive()):
            raise PeerError(f"It must first send 'VERSION:2.0.0', but sent {quote(greeting)}.")

    def tell(self, table: Table, seat: int, hole: list[int], moves: Moves) -> None:
        """Sends the states that the player has not had yet."""
        states = self._messages.catch_up(table, seat, hole, moves)
        self._unanswered += states
        self._peer.send(*states, may_wait=table["phase"] == OVER)

    def ask(self, table: Table, seat: int, hole: list[int], moves: Moves) -> Question:
        """`tell`, where the player is due. It thinks until `answer` is called, while others may too."""
        self.tell(table, seat, hole, moves)
        if self._messages.is_stuck:
            raise InputError(
                "Another player folded where a check was free, which the ACPC protocol cannot express. "
                "Make that player check instead."
            )
        limits = int(table["to_call"]), int(table["min_raise_to"]), int(table["max_raise_to"])
        return Question(self._unanswered[-1], self._messages.betting.earlier, *limits)

    def answer(self, turn: Question) -> tuple[int, str | None]:
        """The player's move, made legal as the ACPC's dealer would, and its reply if that had to be done."""
        passed = reply = state = action = ""
        # The ACPC's dealer passes over a reply to a state in which the player was not due. Some rely on that.
        while self._unanswered and passed != turn.state:
            reply = self._receive()
            state, _, action = reply.rpartition(":")
            while self._unanswered and (passed := self._unanswered.popleft()) not in (state, turn.state):
                pass
        if state == turn.state and action == "c":  # The commonest reply, which is always legal.
            return CALL, None
        match = _ACTION.fullmatch(action)
        if state != turn.state or not match or (match[2] and not match[3] and not self._is_limit):
            raise PeerError(
                f"It was sent {turn.state!r} and replied {quote(reply)}. A reply repeats the state, and adds "
                f"':f', ':c' or {':r' if self._is_limit else ':r500'!r}."
            )
        wanted, allowed = self._moves(match, turn)
        return allowed, None if allowed == wanted else reply

    def _moves(self, action: re.Match[str], turn: Question) -> tuple[int | None, int]:
        """The move that an action asks for, and the nearest that is allowed."""
        folds, raises, total = action.groups()
        if not raises:
            return FOLD if folds else CALL, FOLD if folds and turn.to_call else CALL
        if not turn.max_raise_to:
            return None, CALL
        wanted = turn.min_raise_to if self._is_limit else int(total) - turn.earlier
        return wanted, min(max(wanted, turn.min_raise_to), turn.max_raise_to)

    def _receive(self) -> str:
        if (line := self._peer.receive()) is None:
            raise EOFError
        return line
