"""Moves as people type them. Whatever is in doubt is refused, so that a slip costs no chips."""

import difflib
import math
import re
from fractions import Fraction

from holdem_env.core.hand import Hand
from holdem_env.support.errors import IllegalMoveError, quote

# No single letter goes all-in or mucks: its key is too easy to hit by mistake.
_WORDS = {
    "fold": ("fold", "f"),
    "check": ("check", "k", "x"),
    "call": ("call", "c"),
    "all-in": ("all in", "all-in", "allin", "all_in", "shove", "jam"),
    "show": ("show", "s"),
    "muck": ("muck",),
}
_MOVES = {word: move for move, words in _WORDS.items() for word in words}
_NUMBER = r"[0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}"
_CALL = re.compile(rf"(?:call|c) ?\$?({_NUMBER})")
_RAISE = re.compile(r"(?P<verb>(?:re-?)?raise|bet|r|b)? ?(?P<how>to |by )?(?P<size>.*)")
_CHIPS = re.compile(rf"\$?({_NUMBER}) ?(k|bb|chips?)?")
_POTS = re.compile(rf"(?:(?P<top>{_NUMBER})(?:/(?P<bottom>[1-9][0-9]?))? ?x? ?|(?P<half>half[ -]))?pot")
_PERCENT = re.compile(rf"({_NUMBER}) ?%(?: pot)?")
_SUGGESTED = (*_WORDS, "raise", "bet", "pot", "hint", "help", "rules", "rankings", "quit", "cash out")


def tidy(text: str) -> str:
    return " ".join(text.lower().split()).rstrip("!")


def read_move(text: str, hand: Hand) -> str:
    """The legal move that `text` means, as `Hand.play` takes it. Else `IllegalMoveError` says why not.

    >>> [read_move(text, Hand()) for text in ("c", "r 60", "Raise to 1,000", "pot", "2.5bb", "all in")]
    ['call', 'raise 60', 'raise 1000', 'raise 60', 'raise 50', 'raise 1000']
    """
    words = tidy(text)
    move = _MOVES.get(words)
    if hand.at_showdown:
        if move in ("show", "muck"):
            return move
        if move in ("check", "call"):  # Both mean "stay in".
            return "show"
        if words == "fold":
            return "muck"
        raise IllegalMoveError("The betting is over. Type show, or muck to give up the pot unseen.")
    if move is not None:
        return _checked_word(move, words, hand)
    if called := _CALL.fullmatch(words):
        assert hand.actor is not None
        if _number(called[1]) not in (hand.to_call, hand.to_call + hand.bets[hand.actor]):
            raise IllegalMoveError(f"A call costs {hand.to_call:,}, not {called[1]}. Type call, or raise.")
        return _checked_word("call", words, hand)
    return _checked_raise(_raise_to(text, hand), hand)


def looks_like_a_move(text: str, is_limit: bool = False) -> bool:
    words = tidy(text)
    if is_limit and words in ("raise", "bet", "r", "b"):
        return True
    return words in _MOVES or bool(re.match(r"(raise|bet|call|[rbc])( |[0-9])|(.* )?pot$|min$", words))


def not_understood(text: str) -> str:
    first_word = re.sub(r"[^a-z ].*", "", tidy(text)[:40]).strip()
    nearest = difflib.get_close_matches(first_word, _SUGGESTED, n=1)
    is_typo = nearest and nearest[0] != first_word
    advice = f"Did you mean {nearest[0]}?" if is_typo else "Type help for a list."
    return f"{quote(text.strip()[:30])} was not understood. {advice}"


def raise_verb(hand: Hand) -> str:
    return "raise to" if _current_bet(hand) else "bet"


def is_all_in(hand: Hand, raise_to: int | None) -> bool:
    """Whether a raise takes the actor's every chip, as the largest one in a limit game need not."""
    assert hand.actor is not None
    return raise_to == hand.bets[hand.actor] + hand.stacks[hand.actor]


def _current_bet(hand: Hand) -> int:
    return hand.record["current_bet"].item()


def _number(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def _checked_word(move: str, typed: str, hand: Hand) -> str:
    if move in ("show", "muck"):
        raise IllegalMoveError(f"You can {move} only at a showdown. To give up the hand, type fold.")
    if move == "check" and hand.to_call:
        raise IllegalMoveError(f"You cannot check: it costs {hand.to_call:,} to stay in. Type call or fold.")
    if typed == "f" and not hand.to_call:
        raise IllegalMoveError("You can check for free. To fold all the same, type fold in full.")
    if move == "all-in":
        if is_all_in(hand, hand.max_raise_to):
            return f"raise {hand.max_raise_to}"
        if hand.max_raise_to is not None:
            raise _fixed_size("go all in", hand)
        if not hand.is_legal(move):
            raise _no_raise(hand)
    if move == "fold":
        return move
    return "call" if hand.to_call else "check"


def _raise_to(text: str, hand: Hand) -> int:
    parts = _RAISE.fullmatch(tidy(text))
    assert parts is not None
    size, verb = parts["size"], raise_verb(hand)
    pots = _pot_fraction(size)
    if pots is not None:
        return _current_bet(hand) + math.floor(pots * (hand.pot + hand.to_call))
    if size in ("min", "minimum", "min raise", "min-raise", "minraise"):
        return hand.min_raise_to or 0
    if parts["verb"] and (size == "max" or (not size and hand.rules.shape.is_limit)):
        return hand.max_raise_to or 0
    if parts["verb"] and _MOVES.get(size) == "all-in":
        assert hand.actor is not None
        return hand.bets[hand.actor] + hand.stacks[hand.actor]
    chips = _CHIPS.fullmatch(size)
    if chips is None and (size or not parts["verb"]):
        raise IllegalMoveError(not_understood(text))
    if hand.min_raise_to is None:
        raise _no_raise(hand)
    if chips is None:
        raise IllegalMoveError(f"Say how much, such as: {verb} {hand.min_raise_to}")
    if not parts["verb"] and chips[2] != "bb":
        raise IllegalMoveError(f"A number alone is not a move. Did you mean {verb} {size}?")
    amount = _number(chips[1]) * {"k": 1000, "bb": hand.rules.unit}.get(chips[2], 1)
    if amount.denominator != 1 or (chips[2] not in ("k", "bb") and "." in size):
        raise IllegalMoveError(f"Chips come in whole numbers, so {size} cannot be bet.")
    return int(amount) + (_current_bet(hand) if parts["how"] == "by " else 0)


def _pot_fraction(size: str) -> Fraction | None:
    if percent := _PERCENT.fullmatch(size):
        return _number(percent[1]) / 100
    if pots := _POTS.fullmatch(size):
        return Fraction(1, 2) if pots["half"] else _number(pots["top"] or "1") / int(pots["bottom"] or 1)
    return None


def _checked_raise(amount: int, hand: Hand) -> str:
    low, high, verb = hand.min_raise_to, hand.max_raise_to, raise_verb(hand)
    if low is None or high is None:
        raise _no_raise(hand)
    if amount != high and hand.rules.shape.is_limit:
        raise _fixed_size(f"{verb} {amount:,}", hand)
    if amount > high:
        raise IllegalMoveError(f"You cannot {verb} {amount:,}: the most is {high:,}. For that, type all in.")
    if amount < low:
        raise IllegalMoveError(f"You cannot {verb} {amount:,}: the least is {low:,}.")
    return f"raise {amount}"


def _fixed_size(wish: str, hand: Hand) -> IllegalMoveError:
    verb = raise_verb(hand)
    return IllegalMoveError(
        f"You cannot {wish}: bets have a fixed size here. "
        f"To {verb} {hand.max_raise_to:,}, type {verb.split()[0]}."
    )


def _no_raise(hand: Hand) -> IllegalMoveError:
    """Words the engine's refusal of any raise."""
    assert hand.actor is not None
    most = [bet + stack for bet, stack in zip(hand.bets, hand.stacks, strict=True)]
    rivals = [seat for seat, status in enumerate(hand.status) if status == "active" and seat != hand.actor]
    if most[hand.actor] <= _current_bet(hand):
        reason = "you have too few chips"
    elif all(most[seat] <= _current_bet(hand) for seat in rivals):
        reason = "no opponent has chips left to call it"
    elif 0 < (cap := hand.rules.raise_caps[hand.record["street"].item()]) <= hand.record["raises"].item():
        rounds = "a round" if len(set(hand.rules.raise_caps)) == 1 else "in this round"
        reason = f"this table allows {cap} {rounds}"
    else:
        reason = "a short all-in does not reopen the betting"
    remedy = "call or fold" if hand.to_call else "check"
    return IllegalMoveError(f"You cannot raise: {reason}. Type {remedy}.")
