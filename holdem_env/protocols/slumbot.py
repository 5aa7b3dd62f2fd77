"""Slumbot's web interface, as its public sample client describes it.

Its betting reads "b200c/kk/kk/kb200": `k` checks, `c` calls, `f` folds, and `b` gives a total for the round.
"""

import dataclasses
import re
import time
from collections.abc import Callable
from typing import TypeVar

import msgspec

from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CALL, CHECK, FOLD
from holdem_env.core.rules import Rules
from holdem_env.core.table import MUCKED
from holdem_env.protocols.mirror import (
    BOARD,
    OUR_SEAT,
    Decide,
    Mirror,
    check_cards,
    lacks_showdown_cards,
    turn_up,
)
from holdem_env.protocols.peers import PeerError
from holdem_env.protocols.web import NoReplyError, NotSentError, Service
from holdem_env.support.errors import InputError, quote

SLUMBOT = "Slumbot"
RULES = Rules(stack=20_000, small_blind=50, big_blind=100)
SLUMBOT_TIMEOUT = 20.0  # seconds
PAUSES = (0.5, 1.0, 2.0)  # seconds, before each new try

_Result = TypeVar("_Result")
_ITS_SEAT = 1 - OUR_SEAT
_MOVES = {"k": CHECK, "c": CALL, "f": FOLD}
_ACTIONS = {move: action for action, move in _MOVES.items()}
_ACTION = re.compile(r"[kcf]|b[1-9][0-9]{0,8}")


class _Reply(msgspec.Struct):
    error_msg: str | None = None
    token: str | None = None
    action: str | None = None
    client_pos: int | None = None  # 0 is the big blind, as for the ACPC
    hole_cards: list[str] | None = None
    bot_hole_cards: list[str] | None = None  # once the hand is over, if at all
    board: list[str] | None = None
    winnings: float | None = None


class SlumbotTable:
    """A seat opposite Slumbot.

    Attributes:
        unfinished: How many hands were given up because a move of ours got no reply.
    """

    def __init__(self, url: str, timeout: float) -> None:
        self._service, self._mirror = Service(url, SLUMBOT, timeout), Mirror(RULES)
        path = self._service.path
        self._api = path if path.endswith("/api") else path.removesuffix("/slumbot") + "/slumbot/api"
        self._token: str | None = None
        self.unfinished = 0

    def play_hand(self, decide: Decide) -> Hand:
        """The next hand that can be played to its end."""
        return _with_retries(NoReplyError, lambda: self._play_hand(decide))

    def _play_hand(self, decide: Decide) -> Hand:
        reply, hand, made = self._post("new_hand"), None, list[str]()
        while True:
            try:
                hand = hand or self._mirror.deal(-1 if reply.client_pos is None else reply.client_pos)
                made = _follow(hand, reply, made)
            except InputError as error:
                told = {name: value for name, value in msgspec.structs.asdict(reply).items() if value}
                told.pop("token", None)
                raise PeerError(
                    f"Slumbot sent a reply that does not fit. {error} It was {told!r:.300}."
                ) from None
            if hand.is_over:
                return hand
            move = decide(hand)
            made.append(_ACTIONS.get(move, f"b{move}"))
            reply = self._post("act", incr=made[-1])

    def _post(self, endpoint: str, **body: str) -> _Reply:
        body |= {"token": self._token} if self._token else {}
        try:
            text = _with_retries(NotSentError, lambda: self._service.post(f"{self._api}/{endpoint}", body))
        except NoReplyError:
            # No request asks where a hand stands, and a move that may have been made must not be made again.
            # So the hand is given up, and the next is the first of a new session.
            self._token = None
            self.unfinished += endpoint == "act"
            raise
        try:
            reply = msgspec.json.decode(text, type=_Reply)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise PeerError(f"Slumbot sent nonsense, {quote(text[:60])}: {error}.") from None
        if reply.error_msg is not None:
            raise PeerError(f"Slumbot refused the request {endpoint}: {quote(reply.error_msg)}.")
        self._token = reply.token or self._token
        return reply


def _with_retries(passing: type[PeerError], attempt: Callable[[], _Result]) -> _Result:
    for pause in PAUSES:
        try:
            return attempt()
        except passing:
            time.sleep(pause)
    try:
        return attempt()
    except passing as error:
        raise PeerError(f"{error} That was the last of {len(PAUSES) + 1} tries.") from None


def _follow(hand: Hand, reply: _Reply, made: list[str]) -> list[str]:
    """Brings the hand up to a reply, and returns its actions. The last one `made` is yet to be played."""
    actions = _ACTION.findall(betting := reply.action or "")
    if "".join(actions) != betting.replace("/", "") or actions[: len(made)] != made:
        raise InputError(f"Its action does not go on from {''.join(made)!r}.")
    cards = reply.hole_cards, reply.bot_hole_cards, reply.board
    ours, theirs, board = (parse_cards(" ".join(listed or ())) for listed in cards)
    for place, known in ((BOARD, board), (OUR_SEAT, ours), (1 - OUR_SEAT, theirs)):
        turn_up(hand, place, known)
    for index in range(max(len(made) - 1, 0), len(actions)):
        if index >= len(made) and hand.actor == OUR_SEAT:
            raise InputError("It has a move of ours that we did not make.")
        hand.play(_MOVES.get(actions[index]) or int(actions[index][1:]))
    check_cards(hand)
    if hand.is_over != (reply.winnings is not None) or hand.actor == _ITS_SEAT:
        state = "over" if hand.is_over else "ours to play" if hand.actor == OUR_SEAT else "Slumbot's to play"
        raise InputError(f"By its action, the hand is {state}.")
    if reply.winnings is not None:
        if lacks_showdown_cards(hand) and abs(reply.winnings) in (0, hand.paid[OUR_SEAT]):
            _settle_unseen(hand, int(reply.winnings))
        if reply.winnings != hand.payoffs[OUR_SEAT]:
            raise InputError(f"By its action and cards, our winnings are {hand.payoffs[OUR_SEAT]}.")
    return actions


def _settle_unseen(hand: Hand, won: int) -> None:
    """Takes Slumbot's word for a showdown whose cards it did not all tell. The loser is said to muck."""
    table = hand.record[0]
    table["stack"][[OUR_SEAT, _ITS_SEAT]] = table["starting_stack"][OUR_SEAT] + [won, -won]
    table["shown"] = False
    if won:
        table["status"][OUR_SEAT if won < 0 else _ITS_SEAT] = MUCKED
        table["players_in"] = 1
    else:  # Where players choose to show, a record in which none does leaves the result open.
        hand.rules = dataclasses.replace(hand.rules, showdown="choose")
