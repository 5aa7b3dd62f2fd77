"""Hands as PHH text, and a file that collects them."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO

from holdem_env.core.hand import Hand
from holdem_env.core.table import BOARD_SIZES, MAX_SEATS, STREETS
from holdem_env.history.stakes import forced_bets
from holdem_env.history.toml_text import format_fields
from holdem_env.support.errors import InputError, OutOfOrderError, quote, unknown, whole_number
from holdem_env.support.files import file_path

DESCRIPTIONS = (
    *("table", "hand", "level", "author", "event", "url", "venue", "address", "city", "region"),
    *("postal_code", "country", "time", "time_zone", "time_zone_abbreviation", "day", "month", "year"),
    *("currency", "currency_symbol", "time_limit", "time_banks"),
)
HOUSE_RULES = {"min_raise": "previous", "max_raises": None, "showdown": "show"}  # with their defaults

_VERBS = {"fold": "f", "check": "cc", "call": "cc"}
_RESERVED = {"_trimmed_ante", *(f"_{name}" for name in HOUSE_RULES)}
_NUMBERED_TABLE = re.compile(rb"^(?:\xef\xbb\xbf)?\[([0-9]{1,18})\]\r?$", re.MULTILINE)


def to_phh(
    hand: Hand,
    /,
    seat: int | None = None,
    *,
    players: Sequence[str] | None = None,
    comments: Mapping[int, str] | None = None,
    **fields: Any,
) -> str:
    """A hand, finished or not, as the text of a `.phh` file.

    With `seat`, the cards which that seat never saw are written as `????`. `players` names the seats.
    `comments` holds commentary by index into `hand.history`. `fields` are PHH's descriptive fields, such
    as `event`, or your own, which start with an underscore.

    >>> hand = Hand(hole=["AsAh", "KdKc"])
    >>> hand.play("raise 60"); hand.play("fold")
    >>> print(to_phh(hand, seat=0, players=["Ann", "Zoë"], comments={1: "timid"}))
    variant = "NT"
    ante_trimming_status = false
    antes = [0, 0]
    blinds_or_straddles = [10, 20]
    min_bet = 20
    starting_stacks = [1000, 1000]
    actions = ["d dh p1 ????", "d dh p2 AsAh", "p2 cbr 60", "p1 f # timid"]
    seats = [2, 1]
    seat_count = 2
    players = ["Zoë", "Ann"]
    finishing_stacks = [980, 1020]
    <BLANKLINE>
    """
    if not isinstance(hand, Hand):
        raise InputError(f"hand must be a Hand, not {quote(hand)}. A replayed hand has one as `.hand`.")
    for name in fields:
        if name in _RESERVED:
            raise InputError(f"The field {name} holds a house rule. Give yours another name.")
        if name not in DESCRIPTIONS and not name.startswith("_"):
            raise unknown("field", name, [*DESCRIPTIONS, "_your_own"])
    rules, starting = hand.rules, hand.starting_stacks
    clockwise = [(hand.button + step) % rules.num_players for step in range(1, rules.num_players + 1)]
    order = [other for other in clockwise if starting[other] > 0]
    stacks = [starting[other] for other in order]
    document = {
        "variant": "NT",
        **forced_bets(rules, stacks),
        "starting_stacks": stacks,
        "actions": _actions(hand, order, seat, comments or {}),
        "seats": [other + 1 for other in order],
        "seat_count": rules.num_players,
    }
    if players is not None:
        if not _are_names(players) or len(players) != rules.num_players:
            raise InputError(
                f"players must list a name for each of the {rules.num_players} seats, not {quote(players)}."
            )
        document["players"] = [players[other] for other in order]
    if hand.is_over:
        finishing = hand.stacks
        document["finishing_stacks"] = [finishing[other] for other in order]
    for name, default in HOUSE_RULES.items():
        if getattr(rules, name) != default:
            document[f"_{name}"] = getattr(rules, name)
    return format_fields(document | fields)


def _are_names(players: object) -> bool:
    if isinstance(players, str) or not isinstance(players, Sequence):
        return False
    return all(isinstance(name, str) for name in players)


def _actions(hand: Hand, order: list[int], seat: int | None, comments: Mapping[int, str]) -> list[str]:
    label = {other: f"p{number}" for number, other in enumerate(order, 1)}
    hole = hand.hole if seat is None else hand.hole_seen_by(seat)
    history, board = hand.history, hand.board
    if not isinstance(comments, Mapping):
        raise InputError(f"comments must be a dict such as {{0: 'a bluff'}}, not {quote(comments)}.")
    for index in comments:
        whole_number("A comment's index into hand.history", index, 0, len(history) - 1)
    actions = [f"d dh {label[other]} {hole[other]}" for other in order]
    street, at_showdown = 0, {}

    def deal_up_to(last_street: int) -> None:
        nonlocal street
        while street < last_street:
            actions.append(f"d db {board[2 * BOARD_SIZES[street] : 2 * BOARD_SIZES[street + 1]]}")
            street += 1

    for index, move in enumerate(history):
        comment = f" # {comments[index]}" if index in comments else ""
        if move.kind in ("show", "muck"):
            at_showdown[move.seat] = comment
            continue
        deal_up_to(STREETS.index(move.street))
        actions.append(f"{label[move.seat]} {_VERBS.get(move.kind) or f'cbr {move.amount}'}{comment}")

    # After an all-in, PHH turns the hands up before it deals the rest of the board. Where not all are to
    # be turned up, they stay down until the river, as they did here.
    shown, status, last_street = hand.shown, hand.status, STREETS.index(hand.street)
    contenders = [other for other in order if status[other] != "folded"]
    if (hand.is_over or hand.at_showdown) and not all(shown[other] for other in contenders):
        while street < last_street:
            actions += [f"{label[other]} sm ????" for other in contenders]
            deal_up_to(street + 1)
    for other in order:
        if status[other] == "mucked":
            actions.append(f"{label[other]} sm{at_showdown.get(other, '')}")
        elif shown[other]:
            actions.append(f"{label[other]} sm {hole[other]}{at_showdown.get(other, '')}")
        elif hand.is_over and status[other] != "folded" and any(shown) and "?" in (hand.hole[other] or ""):
            actions.append(f"{label[other]} sm ????")
    deal_up_to(last_street)
    return actions


class HandWriter:
    """Adds hands to a `.phhs` file, after any that it already holds.

    Each hand goes to the system whole, before `write` returns, so a process that is killed loses none
    that it had written. `seat`, `players` and `fields` are as for `to_phh`, and apply to every hand.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        seat: int | None = None,
        *,
        players: Sequence[str] | None = None,
        **fields: Any,
    ) -> None:
        self.path = file_path(path, "hands.phhs").absolute()
        # What can fit no table is refused before any file is made.
        to_phh(Hand(seed=0), **fields)
        if seat is not None:
            whole_number("seat", seat, 0, MAX_SEATS - 1)
        if players is not None and not _are_names(players):
            raise InputError(f"players must list a name for each seat, not {quote(players)}.")
        self.hands_written = 0
        self._defaults = {"seat": seat, "players": players, **fields}
        self._closed = False
        self._size = self._number = 0
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "a+b") as file:
            self._catch_up(file)

    def write(self, hand: Hand, /, **details: Any) -> None:
        """Adds one hand. `details` are keywords of `to_phh`, for this hand alone."""
        if self._closed:
            raise OutOfOrderError(f"Cannot write to {self.path}: its writer is closed. Make a new one.")
        text = to_phh(hand, **self._defaults | details)
        # Holding no open file lets a writer be pickled with its environment, and be left unclosed.
        with open(self.path, "a+b") as file:
            self._catch_up(file)
            # The leading line break also ends a line that a killed writer left unfinished.
            written = file.write(("\n" * (self._size > 0) + f"[{self._number + 1}]\n{text}").encode())
        self._size += written
        self._number += 1
        self.hands_written += 1

    def _catch_up(self, file: BinaryIO) -> None:
        """Finds the number of the file's last hand, if another writer has added to it."""
        size = file.seek(0, os.SEEK_END)
        if size != self._size:
            self._number, self._size = self._last_number(file, size), size

    def _last_number(self, file: BinaryIO, size: int) -> int:
        for length in (2**14, 2**23):
            file.seek(max(0, size - length))
            tail = file.read()
            if found := _NUMBERED_TABLE.findall(tail):
                return max(map(int, found))
        if b"[1".startswith(tail.strip()):
            return 0
        raise InputError(
            f"Cannot add hands to {self.path}: it is not a UTF-8 .phhs file. Choose another name."
        )

    def close(self) -> None:
        self._closed = True

    def __enter__(self) -> "HandWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
