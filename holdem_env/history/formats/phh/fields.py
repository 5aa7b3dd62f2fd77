"""Checks a hand's fields, and puts them in the form that the kernels read."""

import math
import re
import struct
from decimal import Decimal
from typing import Any

import numpy as np

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.rules import MAX_CHIPS
from holdem_env.core.table import MAX_SEATS, STREETS, VARIANT_NAMES
from holdem_env.core.variants import VARIANTS
from holdem_env.history.formats.phh.site_terms import SiteTerms, site_terms
from holdem_env.history.formats.phh.splitting import MAX_HAND_LENGTH
from holdem_env.history.formats.phh.variants import BET_FIELDS, CODES, variant_named
from holdem_env.history.formats.sites import other_format
from holdem_env.history.playback_state import ANTES, MAX_AMOUNT, MAX_PLACES, finer_scale
from holdem_env.support.errors import InputError, one_of, quote, whole_number
from holdem_env.support.toml import parse_toml

Fields = dict[str, Any]

MAX_ACTIONS = 100_000
_REQUIRED = {"variant", "antes", "blinds_or_straddles", "starting_stacks", "actions"}
_REQUIRED_BY_CODE = {CODES[variant]: _REQUIRED | {*names} for variant, names in BET_FIELDS.items()}
# The currencies of ISO 4217 that have no hundredths, by code and by symbol.
_WHOLE = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF ¥ ￥ JP¥ 円 ₩ ￦ 원 ₫ ₲"
_THOUSANDTHS = "BHD IQD JOD KWD LYD OMR TND"
_COINS = dict.fromkeys(_WHOLE.split(), 1) | dict.fromkeys(_THOUSANDTHS.split(), 1000)
_NUMBER_TYPES = {int, float}
_PACKERS = {n: struct.Struct(f"{ANTES + 3 * n}d").pack_into for n in range(2, MAX_SEATS + 1)}
_CARD, _PLAYER = r"(?:[2-9TJQKA][cdhs]|\?\?)", r"p(?:[1-9] |10 )"
_PLAIN = re.compile(
    rf"(?:{_PLAYER}(?:f|cc|cbr [0-9]{{1,20}}+(?:\.[0-9]{{1,30}}+)?+|sm(?: -| {_CARD}{_CARD}?+)?+)\n"
    rf"|d d(?:h {_PLAYER}{_CARD}{_CARD}?+|b {_CARD}{{1,5}}+)\n|\n)*+".encode()
)
_ACTION = re.compile(r"(?:d dh p0*(\d{1,9})|d (db)|p0*(\d{1,9}) (f|cc|cbr|sm))(?: (.+))?", re.ASCII)
_AMOUNT = re.compile(r"\+?(?:\d+\.?\d*|\.\d+|[1-9]\d{0,2}(?:_\d{3})+(?:\.\d+)?)(?:e[+-]?\d\d?)?", re.ASCII)
_FORMS = "'d dh p1 AsKd', 'd db 7d5h9d', 'p1 f', 'p1 cc', 'p1 cbr 60', 'p1 sm AsKd' and 'p1 sm'"


def parse_hand(text: str, line: int) -> Fields:
    """A hand's fields. Floats are left as they are parsed: see `playback_state.finer_scale`."""
    try:
        if len(text) > MAX_HAND_LENGTH:
            raise InputError(f"The hand is over the limit of {MAX_HAND_LENGTH:,} characters.")
        return parse_toml(text, line)
    except InputError:
        if site := other_format(text):
            problem = f"Here follow hands in the format of {site}, not PHH. Give them a file of their own."
            raise InputError(problem) from None
        raise


def tidy_fields(fields: Fields) -> Fields:
    """The fields of a hand of one of our games that has all that it needs, with their names in lower case."""
    if fields.get("variant") == "NT" and fields.keys() >= _REQUIRED_BY_CODE["NT"]:
        return fields
    if not fields:
        raise InputError("There is no hand here: it has no fields.")
    fields = {name if name.startswith("_") else name.lower(): value for name, value in fields.items()}
    code = CODES[variant_named(fields.get("variant", "NT"))]
    if missing := sorted(_REQUIRED_BY_CODE[code] - fields.keys()):
        raise InputError(f"The hand lacks {', '.join(missing)}, which the variant {code!r} requires.")
    return fields


def pack_numbers(fields: Fields, numbers: np.ndarray) -> int:
    """Writes the numbers that a hand starts from, and returns how many players it has."""
    antes, blinds, stacks = fields["antes"], fields["blinds_or_straddles"], fields["starting_stacks"]
    trimming, trimmed = fields.get("ante_trimming_status", False), fields.get("_trimmed_ante", 0)
    terms = site_terms(fields) if "_site" in fields else None
    try:
        players, (small_bet, big_bet, *game) = len(stacks), _game_numbers(fields)
        amounts = [small_bet, big_bet, *antes, *blinds, *stacks]
        trimmed = max(trimmed, 0) if type(trimmed) in _NUMBER_TYPES and trimmed < math.inf else 0
        if (
            len(antes) == players == len(blinds)
            and _NUMBER_TYPES.issuperset(map(type, amounts))
            and type(trimming) is bool
        ):
            if terms and terms.cap:  # What a player has beyond the cap is not in play.
                amounts[-players:] = (min(stack, terms.cap) for stack in stacks)
            # In the order of `playback_state.PLAYERS` to `playback_state.ANTES`.
            _PACKERS[players](
                numbers.data,
                0,
                players,
                math.inf if trimming else trimmed,
                _site_scale(fields, terms) if terms else _coins_in_unit(fields),
                terms.cash_drop if terms else 0,
                fields.get("_min_raise") == "big_blind",
                fields.get("_showdown") == "choose",
                *game,
                *amounts,
            )
            return players
    except (TypeError, KeyError, OverflowError, struct.error):
        pass
    raise amounts_error(fields)


def _game_numbers(fields: Fields) -> tuple[Any, ...]:
    """The small and the big bet, the variant, the first street, and each round's cap on raises."""
    if fields["variant"] == "NT" and "_max_raises" not in fields and "_first_street" not in fields:
        return fields["min_bet"], fields["min_bet"], 0, 0, 0, 0, 0, 0
    variant = variant_named(fields["variant"])
    shape, players = VARIANTS[variant], len(fields["starting_stacks"])
    if players > shape.max_players and not shape.has_blinds:
        raise InputError(f"The deck of {variant} serves {shape.max_players} players, not {players}.")
    street = shape.streets.index(
        one_of("_first_street", fields.get("_first_street", "preflop"), shape.streets)
    )
    if (street or not shape.has_blinds) and any(fields["blinds_or_straddles"]):
        game = f"starts on the {STREETS[street]}" if street else f"is of {variant}"
        raise InputError(f"blinds_or_straddles must all be 0, since the hand {game}.")
    sizes = [fields[name] for name in BET_FIELDS[variant]]
    if not shape.has_blinds:  # The ante stands in for the big blind, and chips have no fractions.
        for chips in (*fields["antes"], *(stack for stack in fields["starting_stacks"] if stack != math.inf)):
            whole_number(f"Each ante and stack of {variant}", chips, 1)
        sizes = [whole_number("_game_ante", fields.get("_game_ante", max(fields["antes"], default=1)), 1)]
    caps = caps_on_raises(fields, len(shape.streets)) or shape.max_raises
    caps = [caps] * 4 if isinstance(caps, int) else [*caps, 0, 0, 0][:4]
    return sizes[0], sizes[-1], VARIANT_NAMES.index(variant), street, *caps


def caps_on_raises(fields: Fields, rounds: int) -> int | list[int] | None:
    """The field `_max_raises` as `Rules` takes it. Any other value there is some other program's own."""
    value = fields.get("_max_raises")
    caps = value if type(value) is list and len(value) == rounds else [value]
    return value if all(type(cap) is int and 0 < cap <= MAX_CHIPS for cap in caps) else None


def _coins_in_unit(fields: Fields) -> int:
    """How many of the smallest coin, to which pots are split, make one of the file's units."""
    currency = fields.get("currency") or fields.get("currency_symbol")
    if currency is None or not BET_FIELDS[variant_named(fields["variant"])]:
        return 1
    return _COINS.get(str(currency).strip().upper(), 100)


def _site_scale(fields: Fields, terms: SiteTerms) -> int:
    """A rake or a split pot may take fractions that no bet has."""
    scale, stacks = _coins_in_unit(fields), fields["starting_stacks"]
    winnings = checked_list(fields, "winnings", len(stacks)) if "winnings" in fields else []
    amounts = [terms.rake, terms.cash_drop, *terms.cash_outs, *winnings, *(stacks if terms.cap else [])]
    for amount in filter(None, amounts):
        scale = finer_scale(float(amount), scale) or scale
    return scale


def checked_list(fields: Fields, name: str, players: int) -> list[int | float]:
    amounts = fields[name]
    if type(amounts) is not list or len(amounts) != players or {*map(type, amounts)} - _NUMBER_TYPES:
        raise InputError(
            f"{name} must list a number for each of the {players} players, not {quote(amounts)}."
        )
    return amounts


def amounts_error(fields: Fields) -> InputError:
    """Words what is wrong with the amounts of a hand that was refused for them."""
    stacks = fields["starting_stacks"]
    if type(stacks) is not list or not 2 <= len(stacks) <= MAX_SEATS:
        return InputError(f"starting_stacks must list 2 to {MAX_SEATS} players, not {quote(stacks)}.")
    antes, blinds, stacks = (
        checked_list(fields, name, len(stacks))
        for name in ("antes", "blinds_or_straddles", "starting_stacks")
    )
    trimming = fields.get("ante_trimming_status", False)
    if type(trimming) is not bool:
        return InputError(f"ante_trimming_status must be true or false, not {quote(trimming)}.")
    for name in BET_FIELDS[variant_named(fields["variant"])]:
        if type(fields[name]) not in _NUMBER_TYPES or not 0 < fields[name] < math.inf:
            return InputError(f"{name} must be a number above 0, not {quote(fields[name])}.")
    if not all(stack > 0 for stack in stacks):
        return InputError(f"starting_stacks must be above 0, or inf where unknown, not {quote(stacks)}.")
    if not all(0 <= ante < math.inf for ante in antes):
        return InputError(f"antes must be finite and at least 0, not {quote(antes)}.")
    if not all(abs(blind) < math.inf for blind in blinds):
        return InputError(f"blinds_or_straddles must be finite, not {quote(blinds)}.")
    if not any(antes) and not any(blinds):
        return InputError("antes and blinds_or_straddles are all 0, but a hand needs a forced bet.")
    return InputError(
        f"An amount is over the limit of {MAX_PLACES} decimal places, or of {MAX_AMOUNT:,} times the "
        f"hand's smallest unit. The stacks are {quote(stacks)}."
    )


def plain_actions(actions: Any) -> bytes:
    """The actions without commentary, each spelled in the one plain way and ended by a line break."""
    if type(actions) is not list:
        raise InputError(f"actions must be a list of strings, not {quote(actions)}.")
    if len(actions) > MAX_ACTIONS:
        raise InputError(f"The hand has {len(actions):,} actions, over the limit of {MAX_ACTIONS:,}.")
    try:
        text = "\n".join(actions).encode() + b"\n"
        if _PLAIN.fullmatch(text) and text.count(b"\n") == len(actions):
            return text
    except TypeError:
        pass
    lines = []
    for number, action in enumerate(actions, 1):
        try:
            lines.append(_plain_action(action) + "\n")
        except InputError as error:
            raise InputError(f"Action {number}, {quote(action)}: {error}") from None
    text = "".join(lines).encode()
    assert _PLAIN.fullmatch(text)  # The kernels check nothing.
    return text


def _plain_action(action: object) -> str:
    if not isinstance(action, str):
        raise InputError("An action must be a string.")
    words = " ".join(action.partition("#")[0].split()).lower()
    if not words:
        return ""
    match = _ACTION.fullmatch(words) if len(words) < 100 else None
    if not match:
        raise InputError(f"This is no action of hold'em. They look like {_FORMS}.")
    dealt_to, board, mover, verb, rest = match.groups("")
    player = int(dealt_to or mover or 1)
    if not 1 <= player <= MAX_SEATS:
        raise InputError(f"There is no p{player}. Players are numbered from p1.")
    if verb == "cbr":
        return f"p{player} cbr {_plain_amount(rest)}"
    if verb in ("f", "cc") and rest:
        raise InputError(f"Nothing may follow {verb!r}, except commentary after a '#'.")
    if verb and rest in ("", "-"):
        return f"p{player} {verb} {rest}".rstrip()
    cards = parse_cards(rest, allow_unknown=True)
    if not 1 <= len(cards) <= (5 if board else 2):
        raise InputError(f"It names {len(cards)} cards, but a player has two and the board five.")
    if board:
        return f"d db {format_cards(cards)}"
    start = f"p{player} sm" if verb else f"d dh p{player}"
    return f"{start} {format_cards(cards)}"


def _plain_amount(text: str) -> str:
    if not _AMOUNT.fullmatch(text):
        raise InputError(f"A raise needs an amount such as 1500 or 2.50, with no commas, not {quote(text)}.")
    amount = Decimal(text)
    if amount > MAX_AMOUNT:
        raise InputError(f"The amount is over the limit of {MAX_AMOUNT:,}.")
    return f"{amount:.30f}".rstrip("0").rstrip(".")
