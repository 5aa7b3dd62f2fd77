"""Reads the ACPC dealer's logs: those with a line for each hand, and those of its messages.

A line does not tell its game. That comes from a comment of ours before it, else from the caller, else from
the file that the log's heading names, and failing all those it is taken to be the competition's own.
"""

import collections
import itertools
import os
import re
import urllib.parse
from collections.abc import Iterator

from holdem_env.core.rules import Rules
from holdem_env.core.table import MAX_SEATS
from holdem_env.history.formats.acpc.fields import fields_of, in_units
from holdem_env.history.formats.acpc.games import USUAL_GAMES, parse_game, read_acpc_game, usual_game
from holdem_env.history.formats.acpc.states import LONGEST_LINE, State, parse_state
from holdem_env.history.formats.entries import Entry, Source, numbered_lines
from holdem_env.support.errors import InputError, quote

GAME_COMMENT = "# GAMEDEF;"  # A whole game file follows on the line, and then perhaps the chips to a unit.
SCALE_NOTE = "; chips to a unit: "

_HEADING = re.compile(r"# ?name/game/hands/seed \S+ (.+) ([0-9]{1,10}) [0-9]+")
_MESSAGE = re.compile(r"(?:TO ([0-9]{1,2}) at [0-9.]+ )?(MATCHSTATE:.*)")
_START = re.compile(
    rf"^[ \t]*+(?:STATE:[0-9]+:|(?:TO [0-9]+ at \S+ )?MATCHSTATE:[0-9]"
    rf"|# ?name/game/hands/seed |{GAME_COMMENT})",
    re.MULTILINE,
)
_SCALE = re.compile(rf"{SCALE_NOTE}(10{{2,8}})$")
_AMOUNT = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,17})?")
_RAISE = re.compile(r"STATE:[0-9:]++[fc/]*+r([0-9])?")
_SMALL_LOSS = re.compile(r"[:|]-(?:5|10)[:|]")  # of a blind in the usual limit game
_DUST = 1e-5 * MAX_SEATS  # The dealer rounds each share of a split pot to six places.


def is_acpc_log(start: str) -> bool:
    return _START.search(start) is not None


def read_acpc_log(source: Source) -> Iterator[Entry]:
    blocks = iter(source.blocks)
    log = _Log(source, start := next(blocks, ""))
    for number, line in numbered_lines(itertools.chain([start], blocks), 2 * LONGEST_LINE):
        try:
            yield from log.read(number, line.strip())
        except InputError as error:
            log.hands_promised = None
            yield Entry("", number, error)
    yield from log.flush_messages()


class _Log:
    """What the lines so far have told."""

    def __init__(self, source: Source, start: str) -> None:
        self._source, self._rules, self._scale, self._is_ours = source, source.game, 1, False
        first_raise = _RAISE.search(start)
        self._looks_limit = not first_raise[1] if first_raise else bool(_SMALL_LOSS.search(start))
        self._missing_game = "The log names no game file"
        self._game_error: InputError | None = None
        self.hands_promised: int | None = None  # by the heading, less those read; None if there is no telling
        self._totals = collections.defaultdict[str, float](float)
        # In a log of messages, the hand that is being told: its first line, its state, and the names.
        self._told: tuple[int, State, list[str]] | None = None

    def read(self, number: int, line: str) -> Iterator[Entry]:
        if line.startswith("STATE"):
            if not self._game_error:
                yield self._entry(number, parse_state(line))
        elif message := _MESSAGE.fullmatch(line):
            if not self._game_error:
                yield from self._note_message(number, parse_state(message[2]), message[1])
        elif line.startswith("#"):
            yield from self.flush_messages()
            self._note_comment(line)
        elif line.startswith("SCORE:"):
            self._check_score(line)
        elif "|" in line and ":" in line and not line.startswith("FROM "):
            parse_state(line)  # It must be a hand that is damaged. Other lines are the dealer's remarks.

    def _note_comment(self, line: str) -> None:
        """A game that cannot be used is reported once, and its hands are passed over."""
        try:
            if line.startswith(GAME_COMMENT):
                self._game_error, self._is_ours = None, True
                self._scale = int(scale[1]) if (scale := _SCALE.search(line)) else 1
                self._rules = parse_game(line[1:LONGEST_LINE])
            elif heading := _HEADING.fullmatch(line[:LONGEST_LINE]):
                self._game_error, self._is_ours, self._scale = None, False, 1
                self.hands_promised = int(heading[2])
                self._totals.clear()
                self._rules = self._source.game or self._find_game(re.split(r"[/\\]", heading[1])[-1])
        except InputError as error:
            self._game_error = error
            raise InputError(f"{error} None of the hands of that game is read.") from None

    def _find_game(self, name: str) -> Rules | None:
        path = os.path.join(os.path.dirname(self._source.path), name)
        if self._source.path != "<text>" and os.path.isfile(path):
            return read_acpc_game(path)
        self._missing_game = f"The game file {quote(name)} is not beside the log"
        return USUAL_GAMES.get(name)

    def _game(self, state: State) -> tuple[Rules, tuple[str, ...]]:
        """The rules, and a warning if they are a guess."""
        if self._rules:
            return self._rules, ()
        players = len(state.holes)
        if players > MAX_SEATS or len(max(state.holes, key=len)) != 4:
            raise InputError(
                f"{self._missing_game}, and this is not hold'em. Give the game file with --game."
            )
        rules = usual_game(self._looks_limit, players)
        stacks = "" if self._looks_limit else f" and stacks of {rules.stacks[0]:,}"
        return rules, (
            f"{self._missing_game}, so the game is taken to be {rules.variant} with blinds of "
            f"{rules.small_blind} and {rules.big_blind}{stacks}. Give any other with --game.",
        )

    def _entry(self, number: int, state: State, names: list[str] | None = None) -> Entry:
        """`names` is given for a hand from messages, which have no payoffs."""
        key, mismatch = str(state.number), ""
        warnings: tuple[str, ...] = ()
        try:
            rules, warnings = self._game(state)
            fields = fields_of(state, rules, self._scale)
            if names is None:
                payoffs, names = _payoffs_and_names(state.rest or "", rules.num_players)
                stacks = zip(rules.stacks, payoffs, strict=True)
                fields["finishing_stacks"] = [
                    in_units(round(start + won, 6), self._scale) for start, won in stacks
                ]
                if abs(sum(payoffs)) > _DUST:  # Or a payoff that is too small would pass for a rake.
                    mismatch = f"The payoffs sum to {sum(payoffs):g}, and at the ACPC they must sum to 0."
                self._count(names, payoffs, mismatch)
        except InputError as error:
            self.hands_promised = None
            return Entry(key, number, InputError(" ".join([str(error), *warnings])))
        fields["players"] = [*map(urllib.parse.unquote, names)] if self._is_ours else names
        return Entry(key, number, fields, warnings=warnings, mismatch=mismatch)

    def _count(self, names: list[str], payoffs: list[float], mismatch: str) -> None:
        if mismatch or not self.hands_promised:
            self.hands_promised = None
            return
        self.hands_promised -= 1
        for name, won in zip(names, payoffs, strict=True):
            self._totals[name] += won

    def _check_score(self, line: str) -> None:
        """Only a log that has all of its hands can be held against its totals."""
        if self.hands_promised == 0 and self._totals:
            stated = collections.defaultdict[str, float](float)
            rest = line.removeprefix("SCORE:")
            for won, name in zip(*_payoffs_and_names(rest, rest.count("|") // 2 + 1), strict=True):
                stated[name] += won
            for name, total in self._totals.items():
                if abs(stated[name] - total) > 0.4:
                    raise InputError(
                        f"The SCORE of {quote(name)} is {stated[name]:.12g}, but the hands sum to "
                        f"{total:.12g}."
                    )

    def _note_message(self, number: int, state: State, seat: str | None) -> Iterator[Entry]:
        """Pieces a hand together from what each player was sent."""
        if state.rest is not None:  # A player's reply adds nothing until the dealer tells of it.
            return
        if self._told and (self._told[1].number, len(self._told[2])) != (state.number, len(state.holes)):
            yield from self.flush_messages()
        first, last, names = self._told or (number, state, [""] * len(state.holes))
        holes = [new or old for new, old in zip(state.holes, last.holes, strict=True)]
        if seat and (state.position or 0) < len(names):
            names[state.position or 0] = f"seat {seat}"
        self._told = first, max(state, last, key=lambda told: len(told.betting))._replace(holes=holes), names

    def flush_messages(self) -> Iterator[Entry]:
        if told := self._told:
            self._told = None
            yield self._entry(*told)


def _payoffs_and_names(text: str, players: int) -> tuple[list[float], list[str]]:
    """Takes apart "20|-20:Ann|Bob". The dealer does not stop a name from holding a colon."""
    amounts, _, names = text.partition(":")
    matches = [_AMOUNT.fullmatch(amount) for amount in amounts.split("|")]
    payoffs = [float(match[0]) if match[1] else int(match[0]) for match in matches if match]
    if not len(matches) == len(payoffs) == names.count("|") + 1 == players:
        raise InputError(
            f"The line must end with a payoff and a name for each of {players} players, as in "
            f"':20|-20:Ann|Bob', not with {quote(text)}."
        )
    return payoffs, names.split("|")
