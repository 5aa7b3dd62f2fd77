"""Reads hand histories and replays them through the engine."""

import collections
import dataclasses
import io
import math
import os
from collections.abc import Iterable, Iterator

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.table import SHOWDOWN
from holdem_env.history import folders, messages
from holdem_env.history import playback_state as state
from holdem_env.history.formats.acpc.games import read_acpc_game
from holdem_env.history.formats.entries import Entry, NotPlayedError, Source
from holdem_env.history.formats.phh import fields as phh
from holdem_env.history.formats.phh.site_terms import site_terms
from holdem_env.history.formats.phh.variants import variant_named
from holdem_env.history.formats.phh.writing import to_phh
from holdem_env.history.formats.readers import read_entries
from holdem_env.history.playback import play_back
from holdem_env.history.reading_ahead import read_files
from holdem_env.history.site_verdict import SiteJudge
from holdem_env.history.steps import Step, take_steps
from holdem_env.history.verdict import Amount, in_units
from holdem_env.support.errors import InputError, quote, whole_number
from holdem_env.support.moved import keep_old_names
from holdem_env.support.toml import format_toml

keep_old_names(__name__)

REPLAY_STATUSES = ("ok", "undetermined", "mismatch", "error")


@dataclasses.dataclass(slots=True)
class Replay:
    """One hand of a file, replayed. Lists run in the file's order, from p1 to the button.

    Amounts are in the file's units: `int`, or `Decimal` where it has fractions or a currency with cents.

    Attributes:
        path: The file that the hand is from.
        key: The hand's table in a `.phhs` file, such as "17", or its number in a site's export or a log. It
            is "" in a `.phh` file.
        line: The line on which the hand starts.
        fields: The hand's fields, as PHH names them. Empty if they could not be.
        status: "ok", "undetermined", "mismatch" or "error".
        message: What failed, differs or is unknown. For "ok", it explains any rake or odd chip.
        warnings: What the hand holds that only some rule books allow.
        scale: How many chips of its `Hand` objects make one of the file's units; 0 if it never started.
        reason: For a site's hand that has no result though the file is sound, why not: "cancelled",
            "cut off", or the name of another game. Otherwise "".
    """

    path: str
    key: str
    line: int
    fields: phh.Fields = dataclasses.field(repr=False)
    status: str = "error"
    message: str = ""
    warnings: tuple[str, ...] = ()
    scale: int = 0
    _chips: list[int] | None = dataclasses.field(default=None, repr=False)
    _rake: int = dataclasses.field(default=0, repr=False)
    reason: str = dataclasses.field(default="", repr=False)

    @property
    def source(self) -> str:
        """The file and the hand's place in it: "a.phh", "b.phhs[17]", or "c.phh:40" by line."""
        if self.key:
            return f"{self.path}[{self.key}]"
        return self.path if self.line == 1 else f"{self.path}:{self.line}"

    @property
    def variant(self) -> str | None:
        """The game, as `Rules` names it. None if the hand never started."""
        return variant_named(self.fields["variant"]) if self.scale else None

    @property
    def players(self) -> list[str]:
        """The file's names, or else "p1", "p2", ..."""
        count = len(self.fields["starting_stacks"]) if self.scale else 0
        names = self.fields.get("players")
        names = names if isinstance(names, list) and len(names) == count else [""] * count
        return [str(name) or f"p{number}" for number, name in enumerate(names, 1)]

    @property
    def finishing_stacks(self) -> list[Amount | None] | None:
        """By our replay, before any rake. None if there is no result, and None for an unknown stack."""
        if self._chips is None:
            return None
        limit = state.UNKNOWN_STACK // 2
        if self.scale == 1 and max(self._chips) < limit:
            return [*self._chips]
        return [in_units(chips, self.scale) if chips < limit else None for chips in self._chips]

    @property
    def payoffs(self) -> list[Amount] | None:
        """What each player won or lost before any rake, which is known even where a stack is not."""
        chips = self._payoffs_in_chips()
        return None if chips is None else [in_units(payoff, self.scale) for payoff in chips]

    def _payoffs_in_chips(self) -> list[int] | None:
        if self._chips is None:
            return None
        stacks = zip(self._chips, self.fields["starting_stacks"], strict=True)
        return [end - state.in_chips(start, self.scale) for end, start in stacks]

    @property
    def net_payoffs(self) -> list[Amount] | None:
        """What each player won or lost by the file's own `finishing_stacks`: after rake and cash-outs.

        None unless the hand is "ok" and the file gives every stack.
        """
        if self.status != "ok" or "finishing_stacks" not in self.fields:
            return None
        ends, starts = self.fields["finishing_stacks"], self.fields["starting_stacks"]
        if math.inf in ends or math.inf in starts:
            return None
        changes = [round((end - start) * self.scale, 2) for end, start in zip(ends, starts, strict=True)]
        # A file may halve an odd chip.
        return [in_units(round(c * 100), 100 * self.scale) if c % 1 else self.amount(int(c)) for c in changes]

    @property
    def rake(self) -> Amount:
        """What the file's own result shows to have been raked; 0 if it has no result."""
        return self.amount(self._rake)

    def amount(self, chips: int) -> Amount:
        """Chips of a `Hand` from this replay, in the file's units.

        Args:
            chips: A whole number of chips, such as `step.hand.pot`.

        Returns:
            An `int`, or a `Decimal` if `scale` is above 1.
        """
        return in_units(chips, self.scale or 1)

    def steps(self) -> Iterator[Step]:
        """Goes through the hand action by action.

        Returns:
            The state after the forced bets, then after each action, up to any that fails. Every state holds
            all the cards that the file ever names. Seat 0 is p1.
        """
        if not self.scale:
            return iter(())
        terms = site_terms(self.fields)
        return take_steps(self.fields, self._payoffs_in_chips() if terms and terms.boards else None)

    @property
    def hand(self) -> Hand | None:
        """The last state that the replay reached."""
        last = collections.deque(self.steps(), maxlen=1)
        return last[0].hand if last else None

    def to_phh(self, seat: int | None = None) -> str:
        """The hand as text, with its own units, names and commentary.

        Args:
            seat: A player, from 0 for p1, to whom the others' cards are dealt face down.

        Returns:
            The text of a `.phh` file.

        Raises:
            InputError: The hand was never read, or has no such seat.
        """
        if not self.scale:
            raise InputError(f"{self.source} cannot be written, since it was not read: {self.message}")
        actions = self.fields["actions"]
        if seat is not None:
            actions = _as_seen_by(whole_number("seat", seat, 0, len(self.players) - 1), actions)
        return format_toml(self.fields | {"actions": actions}, inline=True)


History = str | os.PathLike[str] | Replay | Hand


def _as_seen_by(seat: int, actions: list[str]) -> list[str]:
    """The actions with the others' hole cards dealt face down."""
    seen = list(actions)
    hidden = collections.defaultdict[str, str](str)  # cards, by player
    for index, plain in enumerate(phh.plain_actions(actions).decode().splitlines()):
        _, mark, comment = actions[index].partition("#")
        match plain.split():
            case ["d", "dh", player, cards] if player != f"p{seat + 1}":
                hidden[player] += cards
                seen[index] = f"d dh {player} {'?' * len(cards)} {mark}{comment}".rstrip()
            case [player, "sm", "-"] if player in hidden:  # The dash stands for the cards dealt.
                seen[index] = f"{player} sm {hidden[player]} {mark}{comment}".rstrip()
    return seen


class _Replayer:
    """Replays hands one after another in the same arrays."""

    def __init__(self) -> None:
        self._tables, self._playbacks, self._numbers = state.new_scratch()
        self._table, self._playback = self._tables[0], self._playbacks[0]
        self._report = self._playbacks.view(np.int64)[:3]
        self._stacks = self._tables["stack"][0]
        self._judge = SiteJudge(self._tables, self._playbacks)

    def replay_entry(self, path: str, entry: Entry) -> Replay:
        result = Replay(path, entry.key, entry.line, {})
        try:
            if isinstance(entry.fields, InputError):
                raise entry.fields
            result.fields = entry.fields
            self._replay(result)
        except InputError as error:
            result.status, result.message, result._chips = "error", str(error), None
            result.reason = error.kind if isinstance(error, NotPlayedError) else ""
        result.warnings += entry.warnings
        if entry.mismatch and result.scale:  # It is the cause of any move that then failed.
            result.status, result.message = "mismatch", entry.mismatch
        return result

    def _replay(self, result: Replay) -> None:
        result.fields = fields = phh.tidy_fields(result.fields)
        players = phh.pack_numbers(fields, self._numbers)
        play_back(self._tables, self._playbacks, self._numbers, phh.plain_actions(fields["actions"]), -1)
        outcome, warnings, scale = self._report.tolist()
        if outcome == state.BAD_AMOUNTS:
            raise phh.amounts_error(fields)
        result.scale = scale
        if warnings:
            result.warnings = messages.warnings(self._playback, fields)
        stacks = self._stacks.tolist()[:players]
        terms = site_terms(fields) if "_site" in fields else None
        if outcome == state.SETTLED and not (terms and terms.cut_off):
            if terms:
                verdict, stacks = self._judge.site_verdict(fields, terms, result.players, scale)
            else:
                verdict = self._judge.verdict(fields, stacks, scale)
            result.message, result._rake = verdict.message, verdict.rake
            result.status, result._chips = "ok" if verdict.agrees else "mismatch", stacks
        elif outcome < state.BAD_AMOUNTS and terms and terms.cut_off:
            result.status, result.reason = "undetermined", "cut off"
            result.message = "The hand is cut off before its summary, so it has no result to check."
        elif outcome < state.BAD_AMOUNTS:
            result.status = "undetermined"
            result.message = messages.undetermined(self._table, self._playback, fields)
            if "finishing_stacks" in fields and self._table.phase == SHOWDOWN and not terms:
                verdict = self._judge.folded_agree(fields, stacks, scale)
                if not verdict.agrees:
                    result.status, result.message = "mismatch", verdict.message
        else:
            raise InputError(messages.failure(self._table, self._playback, fields))


def replay(paths: folders.Paths, *, game: str | os.PathLike[str] | None = None) -> Iterator[Replay]:
    """Replays every hand in a file, a folder or a list of those, one at a time.

    Args:
        paths: Files and folders. A folder is searched to any depth, for files that hold hands.
        game: The game file of any ACPC logs among them. By default it is the one that a log names.

    Yields:
        A `Replay` for each hand. A hand, file or folder that is of no use has the status "error".

    Raises:
        InputError: One of `paths` is not a path, or `game` cannot be used.
    """
    replayer, rules = _Replayer(), None if game is None else read_acpc_game(game)
    for path, entries in read_files(paths, rules):
        for entry in entries:
            yield replayer.replay_entry(path, entry)


def replay_text(text: str) -> Iterator[Replay]:
    """`replay`, for the text of a file in any format that is read.

    Args:
        text: One hand or many.

    Returns:
        A `Replay` for each hand.

    Raises:
        InputError: `text` is not a string.

    >>> [result] = replay_text('''
    ...     variant = 'NT'
    ...     antes = [0, 0]
    ...     blinds_or_straddles = [0.05, 0.10]
    ...     min_bet = 0.10
    ...     starting_stacks = [10, 8.20]
    ...     actions = ['d dh p1 ????', 'd dh p2 AsKd', 'p2 cbr 0.30', 'p1 f']
    ... ''')
    >>> result.status, result.finishing_stacks
    ('ok', [Decimal('9.90'), Decimal('8.30')])
    """
    if not isinstance(text, str):
        raise InputError(
            f"text must be a string that holds hands, not {quote(text)}. For a file, use replay."
        )
    text = io.StringIO(text.removeprefix("\ufeff"), newline=None).read()
    replayer, source = _Replayer(), Source("<text>", [text])
    return (replayer.replay_entry(source.path, entry) for entry in read_entries(source))


def replays_of(
    histories: History | Iterable[History], game: str | os.PathLike[str] | None = None
) -> Iterator[Replay]:
    """The hands of files, folders, `Replay`s and `Hand`s."""
    for number, history in enumerate(each_of(histories)):
        if isinstance(history, Hand):
            yield dataclasses.replace(next(replay_text(to_phh(history))), path=f"<Hand {number}>")
        elif isinstance(history, Replay):
            yield history
        else:
            yield from replay([history], game=game)


def each_of(histories: History | Iterable[History]) -> Iterable[History]:
    is_one = not isinstance(histories, Iterable) or isinstance(histories, str | bytes)
    return [histories] if is_one else histories  # type: ignore[list-item, return-value]
