"""Writes hands as the ACPC dealer's log."""

import collections
import dataclasses
import re
import urllib.parse

from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CALL, FOLD
from holdem_env.core.rules import SETTINGS, Rules
from holdem_env.core.table import STREETS
from holdem_env.history.formats.acpc.games import game_lines
from holdem_env.history.formats.acpc.reading import GAME_COMMENT, SCALE_NOTE
from holdem_env.history.formats.acpc.states import Betting, Deck
from holdem_env.history.formats.writer import Writer
from holdem_env.history.replaying import Replay, replay_text
from holdem_env.support.errors import InputError

_MARKS = re.compile(r"[:|%]|^\s|\s$")
_LONGEST_NAME = 100


class AcpcWriter(Writer):
    """A line does not tell its game, so a comment does: before the first hand, and at every change."""

    def __init__(self) -> None:
        super().__init__()
        self._comment = ""
        self._totals: dict[str, float] | None = collections.defaultdict(float)

    def add(self, result: Replay) -> str:
        hand = result.hand
        if hand is None or result.payoffs is None:
            raise InputError("A line of an ACPC log needs a result, and this hand has none.")
        rules, payoffs = _game_of(hand), _payoffs(result)
        comment = _game_comment(rules, result.scale)
        names = [_escaped(name) for name in result.players]
        line = f"STATE:{self.written}:{_state(hand, rules)}:{_results(payoffs, names)}\n"
        self.count_losses(result, _read_back(comment + line, result, hand))
        if self._totals is not None:
            for name, won in zip(names, payoffs, strict=True):
                self._totals[name] += won
            if len(self._totals) > rules.num_players:  # A score is that of one match.
                self._totals = None
        is_new, self._comment = comment != self._comment, comment
        return comment + line if is_new else line

    def finish(self) -> str:
        return f"SCORE:{_results([*self._totals.values()], [*self._totals])}\n" if self._totals else ""


def _game_comment(rules: Rules, scale: int) -> str:
    try:
        lines = game_lines(rules)[1:]
    except InputError as error:
        unit = f" Those are chips, of which {scale:,} make one unit of the file's." if scale > 1 else ""
        raise InputError(f"{error}{unit}") from None
    return f"{GAME_COMMENT} {'; '.join(lines)}" + (f"{SCALE_NOTE}{scale}\n" if scale > 1 else "\n")


def _game_of(hand: Hand) -> Rules:
    """Its rules, less those that change nothing once the hand has been played."""
    rules = Rules(**{name: getattr(hand.rules, name) for name in SETTINGS})
    raises = collections.Counter(move.street for move in hand.history if move.kind == "raise")
    # The ACPC counts a short all-in as a raise, and some rooms lift the cap heads-up.
    caps = tuple(
        cap and max(cap, raises[street]) for street, cap in zip(STREETS, rules.raise_caps, strict=False)
    )
    return dataclasses.replace(rules, max_raises=caps if any(caps) else None)


def _payoffs(result: Replay) -> list[float]:
    """In chips. Where a file divides an odd chip, as the ACPC does, its own shares are kept."""
    ours = [int(won * result.scale) for won in result.payoffs or ()]
    stated = result.fields.get("finishing_stacks")
    if result.scale > 1 or not stated or result.rake:
        return [*ours]
    theirs = [end - start for end, start in zip(stated, result.fields["starting_stacks"], strict=True)]
    return theirs if all(abs(their - our) < 1 for their, our in zip(theirs, ours, strict=True)) else [*ours]


def _state(hand: Hand, rules: Rules) -> str:
    """The betting and the cards. PokerKit needs "????" for cards that are not known, and no blank."""
    betting, deck = Betting(rules), Deck(rules)
    for move in hand.history:
        if move.kind not in ("show", "muck"):
            betting.reach(STREETS.index(move.street))
            if move.kind == "fold" and move.amount == betting.bet:
                raise InputError("A player folds where a check is free, which the ACPC does not allow.")
            betting.add(move.amount if move.kind == "raise" else FOLD if move.kind == "fold" else CALL)
    betting.reach(STREETS.index(hand.street))
    contenders = [hole for hole, status in zip(hand.hole, hand.status, strict=True) if status != "folded"]
    if len(contenders) > 1 and "?" in str(contenders):
        raise InputError("At the ACPC every hand of a showdown is shown, and here one is not known.")
    holes = [
        "".join(deck.spell([card]) or "??" for card in parse_cards(hole or "", allow_unknown=True))
        for hole in hand.hole
    ]
    board = deck.spell_board(parse_cards(hand.board, allow_unknown=True), betting.street)
    return f"{betting.text}:{'|'.join(holes)}{board}"


def _results(payoffs: list[float], names: list[str]) -> str:
    amounts = (f"{round(won, 6) + 0.0:.6f}".rstrip("0").rstrip(".") for won in payoffs)
    return f"{'|'.join(amounts)}:{'|'.join(names)}"


def _escaped(name: str) -> str:
    """A name in which whatever could end a field or a line is written as in a URL."""
    name = _MARKS.sub(lambda mark: urllib.parse.quote(mark[0]), name[:_LONGEST_NAME])
    return "".join(
        char if char.isprintable() else urllib.parse.quote(char, errors="replace") for char in name
    )


def _read_back(text: str, result: Replay, hand: Hand) -> Replay:
    """Histories allow much that the ACPC has no word for, and this finds it all."""
    [again] = replay_text(text)
    if (
        again.status != "ok"
        or again.payoffs != result.payoffs
        or _bets(again, again.hand) != _bets(result, hand)
    ):
        raise InputError(
            "By the ACPC's rules the hand would go otherwise. They have no posts, dead money, missing or "
            "extra blinds, second boards or mucked winners, and every hand starts before the flop."
        )
    return again


def _bets(result: Replay, hand: Hand | None) -> list[object]:
    moves = hand.history if hand else []
    return [
        (move.seat, move.kind, result.amount(move.amount))
        for move in moves
        if move.kind not in ("show", "muck")
    ]
