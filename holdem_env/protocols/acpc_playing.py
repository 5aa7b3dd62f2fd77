"""A player's side of the ACPC protocol."""

import socket
import urllib.parse

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.core.table import NO_SEAT
from holdem_env.history.formats.acpc.states import Deck, State, Turns, parse_state, spell_move
from holdem_env.protocols.mirror import (
    BOARD,
    OUR_SEAT,
    Decide,
    Mirror,
    check_cards,
    lacks_showdown_cards,
    turn_up,
)
from holdem_env.protocols.peers import Peer, PeerError
from holdem_env.support.errors import InputError, quote


def host_and_port(address: str) -> tuple[str, int]:
    """The parts of an address that a user gave.

    >>> host_and_port("localhost:18791"), host_and_port("[::1]:80")
    (('localhost', 18791), ('::1', 80))
    """
    try:
        parts = urllib.parse.urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address and "@" not in address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(
        f"The dealer's address must be HOST:PORT, such as localhost:18791, not {quote(address)}."
    )


class AcpcTable:
    """A seat at a dealer whose game has these `rules`, by position."""

    def __init__(self, address: str, rules: Rules, timeout: float) -> None:
        self._rules, self._mirror, self._deck = rules, Mirror(rules), Deck(rules)
        host, port = host_and_port(address)
        try:
            self._connection = socket.create_connection((host, port), timeout)
        except (OSError, UnicodeError) as error:
            raise PeerError(
                f"Cannot reach a dealer at {quote(address)}: {getattr(error, 'strerror', None) or error}. "
                "Start the dealer first, and give one of the ports that it prints."
            ) from None
        self._dealer = Peer(self._connection, "The dealer", timeout)
        self._dealer.send("VERSION:2.0.0")

    def close(self) -> None:
        self._connection.close()

    def play_hand(self, decide: Decide) -> Hand | None:
        """The next hand, once it is over. None if the dealer has hung up, which ends a match."""
        if (line := self._dealer.receive()) is None:
            return None
        hand, last, turns = None, None, Turns(self._rules)
        while True:
            try:
                state = parse_state(line)
                if state.position is None or state.rest is not None:
                    raise InputError(f"{quote(line)} is not a state that a dealer sends.")
            except InputError as error:
                raise PeerError(f"The dealer sent nonsense: {error}") from None
            try:
                hand = hand or self._mirror.deal(state.position)
                actor = self._follow(hand, turns, last, state)
            except InputError as error:
                raise PeerError(
                    f"The dealer sent {quote(line)}, which does not fit. {error} Check that the game file is "
                    "the dealer's own."
                ) from None
            if actor is None:
                return hand
            if actor == OUR_SEAT:  # Our move is made only when the dealer tells of it.
                action = spell_move(decide(hand), turns.earlier, self._rules.shape.is_limit)
                self._dealer.send(f"{line}:{action}")
            if (line := self._dealer.receive()) is None:
                raise PeerError(f"The dealer closed the connection in the middle of hand {state.number}.")
            last = state

    def _follow(self, hand: Hand, turns: Turns, last: State | None, state: State) -> int | None:
        """Brings the hand up to `state`, and returns the seat that is then due."""
        players, ours, record = self._rules.num_players, state.position or 0, hand.record
        if len(state.holes) != players:
            raise InputError(f"It has {len(state.holes)} players, and the game {players}.")
        betting = _new_betting(last, state)
        if has_new_board := last is None or state.board != last.board:
            turn_up(hand, BOARD, self._deck.read(state.board))
        if has_new_holes := last is None or state.holes != last.holes:
            for position, hole in enumerate(state.holes):
                if hole:
                    turn_up(hand, (position - ours) % players, self._deck.read(hole))
        now, actor = _street_and_actor(record)
        for street, position, move in turns.read(betting):
            if street != now or (position - ours) % players != actor:
                raise InputError("By the game's rules, it is not that player's turn in that round.")
            if move > 0 and not isinstance(self._rules.stack, int):
                # With unequal stacks, the ACPC allows some raises after a short all-in that we do not.
                record["min_raise_to"] = record["max_raise_to"] = move
            hand.play(move)
            now, actor = _street_and_actor(record)
        if has_new_board or has_new_holes or "/" in betting:
            check_cards(hand)
        if actor == NO_SEAT:
            if lacks_showdown_cards(hand):
                raise InputError("By the game's rules this is a showdown, but cards are missing.")
            return None
        if turns.street != now:
            raise InputError(f"By the game's rules, the hand is on the {hand.street}.")
        return actor


def _street_and_actor(record: np.ndarray) -> tuple[int, int]:
    return record["street"].item(), record["actor"].item()


def _new_betting(last: State | None, state: State) -> str:
    if last is None:
        return state.betting
    if (state.number, state.position) != (last.number, last.position):
        raise InputError(f"By the game's rules, hand {last.number} is not over.")
    new = state.betting[len(last.betting) :]
    if not (state.betting.startswith(last.betting) and new[:1].isalpha()):
        raise InputError(f"It adds no move to the betting so far, {quote(last.betting)}.")
    return new
