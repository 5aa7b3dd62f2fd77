"""A hand as PHH text."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

from holdem_env.core.hand import Hand
from holdem_env.core.table import STREETS
from holdem_env.history.formats.phh.forced_bets import forced_bets
from holdem_env.history.formats.phh.variants import CODES
from holdem_env.support.errors import InputError, quote, unknown, whole_number
from holdem_env.support.toml import format_toml

DESCRIPTIONS = (
    *("table", "hand", "level", "author", "event", "url", "venue", "address", "city", "region"),
    *("postal_code", "country", "time", "time_zone", "time_zone_abbreviation", "day", "month", "year"),
    *("currency", "currency_symbol", "time_limit", "time_banks"),
)
HOUSE_RULES = {"min_raise": "previous", "max_raises": None, "showdown": "show"}  # with their defaults

_VERBS = {"fold": "f", "check": "cc", "call": "cc"}
_RESERVED = {"_trimmed_ante", "_first_street", "_game_ante", *(f"_{name}" for name in HOUSE_RULES)}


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

    PHH has codes for no-limit and limit hold'em only. The other variants are written under their own names,
    which this package reads and other programs refuse.

    Args:
        hand: The hand.
        seat: A seat whose view to write: the cards which it never saw become `????`.
        players: A name for each seat, from seat 0.
        comments: Commentary, by index into `hand.history`.
        **fields: PHH's descriptive fields, such as `event`, or your own, which start with an underscore.
            `time_banks` runs from seat 0, as `players` does.

    Returns:
        The text, with one line for each field.

    Raises:
        InputError: An argument does not fit the hand, a field is unknown, or TOML cannot hold its value.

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
    fields = checked_fields(fields)
    rules, starting = hand.rules, hand.starting_stacks
    clockwise = [(hand.button + step) % rules.num_players for step in range(1, rules.num_players + 1)]
    order = [other for other in clockwise if starting[other] > 0]
    stacks = [starting[other] for other in order]
    document = {
        "variant": CODES[rules.variant],
        **forced_bets(hand, stacks),
        "starting_stacks": stacks,
        "actions": _actions(hand, order, seat, comments or {}),
        "seats": [other + 1 for other in order],
        "seat_count": rules.num_players,
    }
    if players is not None:
        document["players"] = _in_order("players", checked_names(players), order, rules.num_players)
    if "time_banks" in fields:
        fields["time_banks"] = _in_order("time_banks", fields["time_banks"], order, rules.num_players)
    if hand.is_over:
        document["finishing_stacks"] = _in_order("stacks", hand.stacks, order, rules.num_players)
    if (level := hand.record["level"].item()) or hand.record["hands_to_next_level"].item():
        document["level"] = level + 1
    for name, default in HOUSE_RULES.items():
        if getattr(rules, name) != default:
            document[f"_{name}"] = getattr(rules, name)
    return format_toml(document | fields, inline=True)


def checked_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """A copy of a user's fields. PHH keeps the zone of its `time` in a field of its own."""
    for name in fields:
        if name in _RESERVED:
            raise InputError(f"The field {name} holds a house rule. Give yours another name.")
        if name not in DESCRIPTIONS and not name.startswith("_"):
            raise unknown("field", name, [*DESCRIPTIONS, "_your_own"])
    time = fields.get("time")
    if not isinstance(time, datetime.time) or time.tzinfo is None:
        return dict(fields)
    zone = {"time_zone_abbreviation": time.tzname()} if time.tzname() else {"time_zone": str(time.tzinfo)}
    return zone | fields | {"time": time.replace(tzinfo=None)}


def checked_names(players: Any) -> Sequence[str]:
    is_list = isinstance(players, Sequence) and not isinstance(players, str)
    if not is_list or not all(isinstance(name, str) for name in players):
        raise InputError(f"players must list a name for each seat, not {quote(players)}.")
    return players


def _in_order(name: str, by_seat: Any, order: list[int], seats: int) -> list[Any]:
    """What is listed by seat, for the seats in `order`."""
    if isinstance(by_seat, str | Mapping) or not hasattr(by_seat, "__len__") or len(by_seat) != seats:
        raise InputError(f"{name} must list one for each of the {seats} seats, not {quote(by_seat)}.")
    return [by_seat[seat] for seat in order]


def _actions(hand: Hand, order: list[int], seat: int | None, comments: Mapping[int, str]) -> list[str]:
    label = {other: f"p{number}" for number, other in enumerate(order, 1)}
    hole = hand.hole if seat is None else hand.hole_seen_by(seat)
    history, board = hand.history, hand.board
    if not isinstance(comments, Mapping):
        raise InputError(f"comments must be a dict such as {{0: 'a bluff'}}, not {quote(comments)}.")
    for index in comments:
        whole_number("A comment's index into hand.history", index, 0, len(history) - 1)
    actions = [f"d dh {label[other]} {hole[other]}" for other in order]
    street, at_showdown, board_sizes = 0, {}, hand.rules.shape.board_sizes
    face_down = "??" * hand.rules.shape.hole_cards

    def deal_up_to(last_street: int) -> None:
        nonlocal street
        while street < last_street:
            actions.append(f"d db {board[2 * board_sizes[street] : 2 * board_sizes[street + 1]]}")
            street += 1

    # PHH cannot start in the middle, so the earlier streets are checked through.
    while street < hand.record["first_street"].item():
        actions += [f"{label[other]} cc" for other in order]
        deal_up_to(street + 1)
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
            actions += [f"{label[other]} sm {face_down}" for other in contenders]
            deal_up_to(street + 1)
    for other in order:
        if status[other] == "mucked":
            actions.append(f"{label[other]} sm{at_showdown.get(other, '')}")
        elif shown[other]:
            actions.append(f"{label[other]} sm {hole[other]}{at_showdown.get(other, '')}")
        elif hand.is_over and status[other] != "folded" and any(shown) and "?" in (hand.hole[other] or ""):
            actions.append(f"{label[other]} sm {face_down}")
    deal_up_to(last_street)
    return actions
