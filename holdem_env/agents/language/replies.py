"""Turns a model's reply into a legal move, or says why it is none."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from holdem_env.agents.language.statements import Statement, UnusableReply, stated_moves
from holdem_env.core.moves import CALL, CHECK, FOLD, MUCK, NO_MOVE, SHOW, format_move
from holdem_env.core.table import ACTIVE, SHOWDOWN, STREETS, Table, shape_of

_AMOUNT = re.compile(
    r"(?P<link>(?:[a-z]+ )*?)(?:(?P<least>min(?:imum)?\b)|"
    r"(?P<pots>(?:(?P<share>[0-9./]+|half|full) ?(?P<percent>%)?(?:x|times)?[ -]?(?:of )?)?(?:the )?pot\S*)|"
    r"(?P<number>[0-9.]+)(?: ?(?P<unit>k\b|x\b|bb|big blind)s?)?)"
    r"(?: (?:chips?|dollars?))?(?P<more> more| on top)? ?"
)


class ReplyContext(NamedTuple):
    """What gives a reply its meaning. Amounts are chips."""

    seat: int
    street: str
    at_showdown: bool
    is_limit: bool
    big_blind: int
    pot: int
    current_bet: int
    bet: int  # the seat's own
    stack: int
    to_call: int
    min_raise_to: int
    max_raise_to: int
    others_are_all_in: bool

    @classmethod
    def of(cls, table: Table) -> "ReplyContext":
        """That of the seat that is due."""
        seat = int(table.actor)
        chips = "big_blind", "pot", "current_bet", "to_call", "min_raise_to", "max_raise_to"
        return cls(
            seat,
            STREETS[table.street],
            bool(table.phase == SHOWDOWN),
            bool(shape_of(table).is_limit),
            **{name: int(table[name]) for name in chips},
            bet=int(table.bet[seat]),
            stack=int(table.stack[seat]),
            others_are_all_in=(table.status == ACTIVE).sum() == 1,
        )

    @property
    def stay(self) -> int:
        """The check or the call."""
        return CALL if self.to_call else CHECK


def read_reply(reply: str, context: ReplyContext) -> int:
    """The legal move that a reply settles on.

    Raises:
        UnusableReply: It has no move, an illegal one, or several and no final one.
    """
    statements = stated_moves(reply, context.seat, context.street)
    if any(one.size or one.verb == "all-in" for one in statements if one.verb in ("raise", "all-in")):
        statements = [one for one in statements if one.size or one.verb != "raise"]  # "I raise. Raise to 60."
    moves = list(dict.fromkeys(_move(one, context) for one in statements))
    if len(moves) > 1:
        names = ", ".join(map(format_move, moves))
        raise UnusableReply(f"it names different moves ({names}) and no final one")
    return moves[0]


def _move(statement: Statement, context: ReplyContext) -> int:
    verb = statement.verb
    if context.at_showdown:
        if verb not in ("show", "muck", "fold"):
            raise UnusableReply("the betting is over, and the choice is to show or muck")
        return SHOW if verb == "show" else MUCK
    if verb in ("show", "muck"):
        raise UnusableReply(f"a player can {verb} only at a showdown")
    if verb == "fold":
        return FOLD
    if verb == "check" and context.to_call:
        raise UnusableReply(f"a check is not legal, since it costs {context.to_call} to stay in")
    if verb == "raise":
        return _raise(_total(statement.size, context), context)
    amounts = [_chips(found, context) for found in _AMOUNT.finditer(statement.size)]
    if verb == "all-in":
        if not context.max_raise_to and (context.to_call == context.stack or context.others_are_all_in):
            return context.stay
        if not {*amounts} <= {context.stack, context.bet + context.stack}:
            raise UnusableReply(f"all-in is {context.bet + context.stack} in total, not {amounts[-1]}")
        return _raise(context.bet + context.stack, context)
    if not {*amounts} <= {context.to_call, context.bet + context.to_call, context.current_bet}:
        raise UnusableReply(f"it costs {context.to_call} to stay in, not {amounts[-1]}")
    return context.stay


def _total(size: str, context: ReplyContext) -> int:
    """What a raise goes to. Where `size` has several amounts, as in "40 to 60", they must agree."""
    amounts = [found for found in _AMOUNT.finditer(size) if not found["link"].endswith("from ")]
    if not amounts:
        return context.max_raise_to if context.is_limit else NO_MOVE
    *earlier, last = amounts
    total = _reading(last, context)
    for found in earlier:
        chips = _chips(found, context)
        readings = _reading(found, context), chips + context.current_bet, chips + context.bet
        if all(abs(total - reading) > bool(found["pots"]) for reading in readings):  # Either way of rounding.
            raise UnusableReply("it gives different amounts for one raise")
    return total


def _reading(amount: re.Match[str], context: ReplyContext) -> int:
    """The total that an amount stands for. A plain number is one already, as in the prompt."""
    link = amount["link"].split()
    is_added = amount["more"] or {"by", "another"} & {*link} or (amount["pots"] and "to" not in link)
    return _chips(amount, context) + (context.current_bet if is_added and not amount["least"] else 0)


def _chips(amount: re.Match[str], context: ReplyContext) -> int:
    if amount["least"]:
        return context.min_raise_to
    if amount["pots"]:
        share = {None: "1", "full": "1", "half": "1/2"}.get(amount["share"], amount["share"])
        top, _, bottom = share.partition("/")
        pots = Fraction(top) / int(bottom or 1) / (100 if amount["percent"] else 1)
        return math.floor(pots * (context.pot + context.to_call))
    units = {"k": 1000, "x": context.current_bet, None: 1}
    chips = Fraction(amount["number"]) * units.get(amount["unit"], context.big_blind)
    may_be_thousands = re.fullmatch(r"[0-9]+\.[0-9]{3}", amount["number"])
    if chips.denominator != 1 or may_be_thousands:
        raise UnusableReply(f"{amount[0].removeprefix(amount['link']).strip()} is no whole number of chips")
    return int(chips)


def _raise(total: int, context: ReplyContext) -> int:
    low, high = context.min_raise_to, context.max_raise_to
    if not high:
        raise UnusableReply("a raise is not legal here")
    if total == NO_MOVE:
        raise UnusableReply("it gives no amount in chips")
    if not low <= total <= high:
        allowed = f"{low}" if low == high else f"from {low} to {high}"
        raise UnusableReply(f"a total of {total} is not legal, since it must be {allowed}")
    return total
