"""What the lines of a hand say, before any of it is added up.

A name may hold any characters. So a line is a player's only if it starts with a name from the hand's own
list of seats, and all the rest of it is something that a player does.
"""

import collections
import dataclasses
import functools
import re
from typing import Any

from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.history.formats.pokerstars.money import MONEY, parse_money
from holdem_env.support.errors import InputError, quote

RUNS = ("FIRST", "SECOND", "THIRD", "FOURTH")
BOARD_SIZES = {"FLOP": 3, "TURN": 4, "RIVER": 5}

_POSTS = {
    "posts the ante": "ante",
    "posts ante": "ante",
    "posts big blind ante": "ante",
    "posts bomb pot": "ante",
    "posts small blind": "small",
    "posts big blind": "big",
    "posts small & big blinds": "both",
    "posts missed blind": "dead",
    "posts dead blind": "dead",
    "posts small blind (dead)": "dead",
    "posts straddle": "straddle",
    "straddle": "straddle",
    "STRADDLE": "straddle",
    "posts auto big blind": "post",
    "posts": "post",
}
_KINDS_OF_POST = set(_POSTS.values())
# Each states the chips that the player adds. So does a raise that states no total.
_WAGERS = {"calls": "call", "bets": "bet", "Bet & Muck": "bet", "ALLIN": "all-in", "raises": "all-in"}
_PLAIN_MOVES = {
    "folds": "fold",
    "Bet & Muck folds": "fold",
    "checks": "check",
    "mucks hand": "muck",
    "mucks": "muck",
    "doesn't show hand": "muck",
}
_CARDS = r"\[([^][]{0,40})\]"
_PLAIN_CARDS = re.compile(r"(?:[2-9TJQKA][cdhs])*")
_ENDING = rf"(?:(,? and is all[- ]in)+| and has reached the ({MONEY}) cap)?(?: \(disconnect\))?"
_PAYS = re.compile(rf"({'|'.join(map(re.escape, [*_WAGERS, *_POSTS]))}) ({MONEY}){_ENDING}")
_RAISES = re.compile(rf"raises (?:({MONEY}) )?to ({MONEY}){_ENDING}")
_REVEALS = re.compile(rf"(shows|folds|mucks)(?: hand)? {_CARDS}(?: \(.*\)| for .*)?")
_TIMED_OUT = re.compile(r"(folds|checks) \((?:disconnect|timed out)\)")
_SIDE_DEAL = re.compile(
    r"(?:(Pays Cashout Risk|pay premium of all-in insurance)"
    rf"|Receives Cashout|get \w+ compensation of all-in insurance) \(({MONEY})\)"
)
_COLLECTS = re.compile(rf"collected ({MONEY}) from (?:the )?(?:main[- ]|side[- ])?pot(?:[- ]\d+)?")
_CASHES_OUT = re.compile(rf"cashed out the hand for ({MONEY})(?: \| Cash Out Fee {MONEY})?")
_TAKES_BACK = re.compile(rf"RETURN ({MONEY})")
_UNCALLED = re.compile(rf"Uncalled bet \(({MONEY})\) returned to (.+)")
_CASH_DROP = re.compile(rf"(?:Cash Drop to Pot ?: total|STP added:|(?:MEGA )?SPLASH dropped) ({MONEY})")
_CANCELLED = re.compile(r"(?:\*\*\* )?hand cancell?ed(?: \*\*\*)?", re.IGNORECASE)
_TABLE = re.compile(r"Table (?:ID )?'(.*)'(.*)")
_SEAT = re.compile(rf"Seat ([0-9]{{1,2}}): (.+) \(({MONEY})(?: in chips)?(?:, [^()]*)?\)(.*)")
_STREET = re.compile(rf"\*\*\* ?(?:({'|'.join(RUNS)}) )?(FLOP|TURN|RIVER) ?\*\*\* ((?:\[[^][]*\] ?)+).*")
_MARKER = re.compile(r"\*\*\* ?(?:(HOLE CARDS|PRE-?FLOP)|(SUMMARY)|(?:\w+ )?SHOW ?DOWN|BOMB POT) ?\*\*\*")
# What moves no chips in this hand.
_ASIDE = re.compile(
    r'said, ".*"$|: (?:sits out|is sitting out|Chooses to EV Cashout|get an all-in insurance)'
    r"|: (?:declines straddle|didn't post|Table deposit)| activated time-bank|^All bets returned"
    r"| (?:joins|leaves|enters|was removed from) the table| is (?:(?:dis)?connected|sitting out)$"
    r"| has (?:timed out|returned|reconnected)| will be allowed to play"
    r"| (?:finished|wins) the tournament| finished in "
    r"| for (?:eliminating|splitting the elimination)| re-buys and receives| takes the add-on| wins an? "
    r"| sits out$|^No low hand|^Betting is capped|^\*+ # \d+ \*+$"
)

_TOTAL = re.compile(rf"Total pot ({MONEY})([^|]*)(.*)")
_POT = re.compile(rf"(?:Main|Side) pot(?:-\d+)? ({MONEY})")
_FEE = re.compile(rf"\| (?!\w+ pot |STP )([A-Za-z][A-Za-z ]{{0,30}}?) ({MONEY})")  # STP is a cash drop.
_BOARD = re.compile(rf"(?:({'|'.join(RUNS)}) )?Board:? {_CARDS}")
_OUTCOME = re.compile(r"Seat ([0-9]{1,2}): (.*)")
_NAMED = re.compile(r"(.+?) (?:\((?:button|\w+ blind)\)|folded|collected|showed|mucked|won)")
_CLOSING = re.compile(r"Hand was run|(?:Hand|Game) ended")


@dataclasses.dataclass(slots=True, eq=False)
class SitePlayer:
    """A seat. Amounts here and below are in the parts of `money.UNIT`."""

    seat: int
    name: str
    stack: int
    note: str  # such as "is sitting out"
    hole: str = ""  # as dealt face up
    collected: int = 0
    cashed_out: int | None = None  # what it took in place of any share of the pot
    side_deals: int = 0  # what it had from the house beside its share, less what it paid
    outcome: str = ""  # the summary's words


@dataclasses.dataclass(slots=True)
class Event:
    line: int
    player: SitePlayer | None  # None for the dealer
    kind: str
    amount: int = 0  # for a raise, the total
    all_in: bool = False
    cap: int = 0  # if the player has reached it
    raised_by: int | None = None
    cards: str = ""


class Transcript:
    """Reads the numbered lines that follow a hand's first. `names`, by seat, replace those that it lists."""

    def __init__(self, lines: list[tuple[int, str]], names: dict[int, str] | None = None) -> None:
        self._names = names or {}
        self.other_names: dict[int, str] = {}  # by seat, where the summary has another
        self.table = self.about_table = ""
        self.players: dict[str, SitePlayer] = {}
        self.posts: list[Event] = []
        self.moves: list[Event] = []
        self.boards: dict[int, str] = collections.defaultdict(str)  # by run, from 0
        self.returned = collections.Counter[SitePlayer]()  # as uncalled
        self.cash_drop = 0
        self.is_dealt = self.is_cancelled = self.has_summary = False
        self.has_protected_player = False  # One who lost the connection is all-in for what it had bet.
        self.total: int | None = None
        self.pots: list[int] = []
        self.fees: dict[str, int] = {}
        self.faults: list[str] = []  # where the text contradicts itself
        self.unknown: list[tuple[int, str]] = []
        self._seats: dict[int, SitePlayer] = {}
        for number, line in lines:
            try:
                if not (self._summary(line) if self.has_summary else self._play(number, line)):
                    self.unknown.append((number, line))
            except InputError as error:
                raise InputError(f"Line {number}, {quote(line)}: {error}") from None

    def _play(self, number: int, line: str) -> bool:
        name, _, words = line.partition(": ")
        if (player := self.players.get(name)) and self._acts(number, player, words):
            return True
        if line[0] == "*" and self._dealer(number, line):
            return True
        if name.startswith(("Seat ", "Table ")) and not (self.posts or self.is_dealt) and self._seating(line):
            return True
        if line[:9] == "Dealt to " and self._deal(line[9:]):
            return True
        for name in sorted(filter(line.startswith, self.players), key=len, reverse=True):
            player, rest = self.players[name], line[len(name) :].lstrip()
            if rest.startswith((": ", "shows [")):
                if self._acts(number, player, rest.removeprefix(": ")):
                    return True
            elif self._is_paid(player, rest):
                return True
        if (match := _UNCALLED.fullmatch(line)) and (name := match[2].strip()) in self.players:
            self.returned[self.players[name]] += parse_money(match[1])
        elif match := _CASH_DROP.fullmatch(line):
            self.cash_drop += parse_money(match[1])
        elif _CANCELLED.fullmatch(line):
            self.is_cancelled = True
        elif line.endswith(" is being treated as all-in"):
            self.has_protected_player = True
        else:
            return _ASIDE.search(line) is not None
        return True

    def _seating(self, line: str) -> bool:
        if match := _SEAT.fullmatch(line):
            name = self._names.get(int(match[1]), match[2].strip())
            player = SitePlayer(int(match[1]), name, parse_money(match[3]), match[4])
            if not player.name or self._seats.setdefault(player.seat, player) is not player:
                raise InputError("A seat must be listed once, with a name.")
            if self.players.setdefault(player.name, player) is not player:
                raise InputError("Two seats have this name, so their moves cannot be told apart.")
        elif not self.players and (match := _TABLE.fullmatch(line)):
            self.table, self.about_table = match.groups()
        return match is not None

    def _deal(self, words: str) -> bool:
        if words.lstrip() in self.players:
            return True
        name, _, cards = words.rpartition(" [")
        if (player := self.players.get(name.strip())) and cards[-1:] == "]":
            player.hole = read_cards(cards[:-1], 2)
            return True
        return False

    def _acts(self, number: int, player: SitePlayer, words: str) -> bool:
        if move := _read_move(words):
            (self.posts if move[0] in _KINDS_OF_POST else self.moves).append(Event(number, player, *move))
        elif match := _SIDE_DEAL.fullmatch(words):
            player.side_deals += parse_money(match[2]) * (-1 if match[1] else 1)
        elif match := _TAKES_BACK.fullmatch(words):
            self.returned[player] += parse_money(match[1])
        else:
            return False
        return True

    def _is_paid(self, player: SitePlayer, words: str) -> bool:
        if match := _COLLECTS.fullmatch(words):
            player.collected += parse_money(match[1])
        elif match := _CASHES_OUT.fullmatch(words):
            player.cashed_out = (player.cashed_out or 0) + parse_money(match[1])
        return match is not None

    def _dealer(self, number: int, line: str) -> bool:
        if match := _MARKER.fullmatch(line):
            self.is_dealt |= bool(match[1])
            self.has_summary = bool(match[2])
        elif match := _STREET.fullmatch(line):
            run, size = RUNS.index(match[1] or "FIRST"), 2 * BOARD_SIZES[match[2]]
            count = 6 if match[2] == "FLOP" else 2
            cards = read_cards(match[3].replace("[", "").replace("]", ""), size // 2)
            earlier = self.boards[run] or self.boards[0][: size - count]
            if len(earlier) != size - count or len(cards) not in (count, size):
                raise InputError("These cards do not follow on from the board so far.")
            self.is_dealt, self.boards[run] = True, earlier + cards[-count:]
            if not self.boards[run].endswith(cards):
                self.faults.append(f"Line {number} repeats the board with other cards than {earlier}.")
            if run == 0:
                self.moves.append(Event(number, None, "deal", cards=cards[-count:]))
        return match is not None

    def _summary(self, line: str) -> bool:
        if match := _OUTCOME.fullmatch(line):
            if (player := self._seats.get(int(match[1]))) and not player.outcome:
                player.outcome = match[2].removeprefix(player.name)
                if player.outcome == match[2] and (named := _NAMED.match(match[2])):
                    self.other_names[player.seat] = named[1]
        elif self.total is None and (match := _TOTAL.fullmatch(line)):
            self.total = parse_money(match[1])
            self.pots = [parse_money(amount) for amount in _POT.findall(match[2])]
            self.fees = {name: parse_money(amount) for name, amount in _FEE.findall(match[3])}
        elif match := _BOARD.fullmatch(line):
            # GGPoker lists only the cards in which a later board differs.
            board, cards = self.boards.get(RUNS.index(match[1] or "FIRST"), ""), read_cards(match[2], 5)
            if not board.endswith(cards):
                self.faults.append(f"The summary has the board {cards}, but {board or 'none'} was dealt.")
        else:
            return _CLOSING.match(line) is not None
        return True


@functools.lru_cache(maxsize=1024)
def _read_move(words: str) -> tuple[Any, ...] | None:
    """The fields of an `Event` from its kind on, for what follows a player's name."""
    if words in _PLAIN_MOVES:
        return (_PLAIN_MOVES[words],)
    if match := _PAYS.fullmatch(words):
        kind = _POSTS.get(match[1]) or _WAGERS[match[1]]
        return kind, parse_money(match[2]), bool(match[3]), parse_money(match[4] or "0")
    if match := _RAISES.fullmatch(words):
        by = parse_money(match[1]) if match[1] else None
        return "raise", parse_money(match[2]), bool(match[3]), parse_money(match[4] or "0"), by
    if match := _REVEALS.fullmatch(words):
        return match[1].removesuffix("s"), 0, False, 0, None, read_cards(match[2], 2)
    if match := _TIMED_OUT.fullmatch(words):
        return (_PLAIN_MOVES[match[1]],)
    return None


@functools.lru_cache(maxsize=1024)
def read_cards(text: str, most: int) -> str:
    """Cards as PHH spells them."""
    cards = text.replace(" ", "")
    if not _PLAIN_CARDS.fullmatch(cards):
        cards = format_cards(parse_cards(text, allow_unknown=True))
    if len(cards) > 2 * most:
        raise InputError(f"It names {len(cards) // 2} cards, where hold'em has {most}.")
    return cards
