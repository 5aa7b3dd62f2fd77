"""An outside program that speaks the ACPC protocol, as an agent.

Such a program plays one hand at a time, so a copy of it runs for each hand that is in play at once. A copy
keeps to one seat, and so never meets the other side of a duplicate deal.
"""

import dataclasses
import os
import shlex
import shutil
import warnings
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from holdem_env.agents.base import Agent, check_views
from holdem_env.core.hand import move_log
from holdem_env.core.rules import Rules
from holdem_env.core.table import KEPT_MOVES, SINGLE_RULES, TABLE, Table
from holdem_env.encoding.views import Views, seen_of
from holdem_env.history.formats.acpc.games import game_lines, read_acpc_game
from holdem_env.protocols.acpc_dealing import Dealing, Moves
from holdem_env.protocols.peers import ACPC_TIMEOUT, Peer, PeerError, checked_timeout
from holdem_env.protocols.programs import Program, stop_programs
from holdem_env.support.errors import AgentError, InputError, quote, whole_number

_MOST_TABLES = 64  # unless the user asks for more
_PLAIN_TABLE = np.dtype((np.void, TABLE))  # Its fields are read several times as fast as a record's.


def _fields_as_bytes(*names: str) -> np.dtype:
    """Reads those fields of a table in one go, as a tuple that can be a key."""
    fields: Any = TABLE.fields  # by name: a type and an offset
    formats, offsets = [f"V{TABLE[name].itemsize}" for name in names], [fields[name][1] for name in names]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": TABLE.itemsize})


_GAME = _fields_as_bytes(*SINGLE_RULES, "first_street", "starting_stack", "max_raises")


@dataclasses.dataclass
class _Copy:
    program: Program
    dealing: Dealing
    is_in_hand: bool = False


class AcpcProgram(Agent):
    """See `from_acpc`."""

    stateful = True
    forgets_each_hand = True  # As far as duplicate deals are concerned.

    def __init__(self, command: str | Sequence[Any], timeout: float | None, tables: int) -> None:
        self._command = _checked_command(command)
        self._timeout = checked_timeout(timeout, ACPC_TIMEOUT)
        self.tables_at_once = whole_number("tables", tables, 1, 4096)
        self.name = shlex.join(self._command)
        if not any("{port}" in word for word in self._command):
            self._command += ["{host}", "{port}"]
        self.corrected_moves = 0
        self._start_empty()

    def _start_empty(self) -> None:
        self._copies: dict[Hashable, dict[int, _Copy]] = {}  # by game and seat, then by table
        self._programs: list[Program] = []
        weakref.finalize(self, stop_programs, self._programs)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_copies", "_programs")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_empty()

    def close(self) -> None:
        """Ends every copy of the program. Another hand would start one again."""
        self._copies.clear()
        stop_programs(self._programs)

    end_programs = close  # The name that the ends of runs look for, since a user's `close` may mean anything.

    def __enter__(self) -> "AcpcProgram":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check_rules(self, rules: Rules) -> None:
        try:
            ours = game_lines(rules)
            if rules.showdown != "show":
                raise InputError(f"The ACPC has only showdown='show', not {rules.showdown!r}.")
            if len(set(rules.stacks)) > 1:
                raise InputError("The ACPC's stacks go with the position, not the seat. Give all the same.")
            for word in self._command:
                if word.endswith(".game") and os.path.isfile(word):
                    _check_same_game(word, rules, ours)
        except InputError as error:
            raise InputError(f"The program {quote(self.name)} cannot play this game. {error}") from None

    def policy(self, views: Views) -> tuple[np.ndarray, None]:
        check_views(views)
        turns, moves = [], []
        for copy, spot in self._copies_for(views):
            copy.is_in_hand = True
            turns.append((copy, self._call(copy.program, copy.dealing.ask, *spot)))
        for copy, turn in turns:
            move, illegal_reply = self._call(copy.program, copy.dealing.answer, turn)
            moves.append(move)
            if illegal_reply:
                self._note_correction(illegal_reply)
        return np.array(moves, np.int64), None

    def end_hand(self, views: Views) -> None:
        for copy, spot in self._copies_for(views):
            self._call(copy.program, copy.dealing.tell, *spot)
            copy.is_in_hand = False

    def _note_correction(self, reply: str) -> None:
        self.corrected_moves += 1
        if self.corrected_moves == 1:
            warnings.warn(
                f"The program {quote(self.name)} replied {quote(reply)}, which is not legal. As at the "
                "ACPC's dealer, it gets the nearest raise or a call. Does it expect other stacks or blinds? "
                "This is said once.",
                stacklevel=2,
            )

    def _copies_for(self, views: Views) -> Iterator[tuple[_Copy, tuple[Table, int, list[int], Moves]]]:
        """For each view, the copy that plays its hand, and the hand as `Dealing` takes it."""
        if self._programs and not self._programs[0].is_ours:
            self.close()
        tables, rows, seats = seen_of(views)
        if len(rows) > _MOST_TABLES:  # Before any copy is started.
            self._check_room(np.bincount(seats).max())
        games, holes = np.frombuffer(tables, _GAME), views.hole.tolist()
        tables = np.frombuffer(tables, _PLAIN_TABLE)
        for index, (row, seat) in enumerate(zip(rows.tolist(), seats.tolist(), strict=True)):
            table = tables[row]
            copies, table_id = self._copies.setdefault((games.item(row), seat), {}), int(table["table_id"])
            if table_id not in copies:
                free = next((other for other, copy in copies.items() if not copy.is_in_hand), None)
                copies[table_id] = (
                    self._start(views[index], len(copies)) if free is None else copies.pop(free)
                )
            moves = table["moves"][: (count := int(table["move_count"]))]
            if count > KEPT_MOVES:
                hand = views.sample_hand(index, seed=0)
                moves = move_log(hand)
            yield copies[table_id], (table, seat, holes[index], moves.tolist())

    def _start(self, view: Views, running: int) -> _Copy:
        rules, (tables, rows, _) = view.rules, seen_of(view)
        self.check_rules(rules)
        if tuple(view.starting_stacks[0]) != rules.stacks or tables["first_street"][rows[0]]:
            raise AgentError(
                f"The program {quote(self.name)} cannot play this game. At the ACPC every hand starts before "
                "the flop, with the same stacks. Play hands or series, with no stack_range or subgame."
            )
        self._check_room(running + 1)
        self._programs.append(program := Program())
        game = "\n".join([*game_lines(rules), ""])
        connection = self._call(program, program.start, self._command, game, self._timeout)
        return _Copy(program, self._call(program, Dealing, Peer(connection, "It", self._timeout), rules))

    def _check_room(self, tables: int) -> None:
        if tables > (most := max(self.tables_at_once, _MOST_TABLES)):
            raise AgentError(
                f"The program {quote(self.name)} would sit at more than {most} tables at once, and each "
                "needs a copy of it. Use fewer, or allow more with its setting tables."
            )

    def _call(self, program: Program, exchange: Callable[..., Any], *arguments: Any) -> Any:
        """If an exchange with a program is cut short, nobody knows what it has heard, so it is ended."""
        try:
            return exchange(*arguments)
        except (PeerError, EOFError) as error:
            reason = f"It {program.fate()}." if isinstance(error, EOFError) else error
            self._end(program, politely=False)
            raise PeerError(f"The program {quote(self.name)} failed. {reason}") from None
        except BaseException:
            self._end(program, politely=True)
            raise

    def _end(self, program: Program, politely: bool) -> None:
        for key, copies in self._copies.items():
            self._copies[key] = {table: copy for table, copy in copies.items() if copy.program is not program}
        self._programs.remove(program)
        stop_programs([program], politely)


def _checked_command(command: Any) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
        words = [os.fspath(word) for word in ([words] if isinstance(words, os.PathLike) else words)]
        first, *_ = map(os.path.expanduser, words)
        if "\0" in "".join(words):
            raise ValueError
    except (TypeError, ValueError):
        raise InputError(
            f"The command must be a line such as './bot {{host}} {{port}}' with every quote closed, or a "
            f"list of its words, not {quote(command)}."
        ) from None
    if not shutil.which(first):
        fault = "is not executable. Put its interpreter first" if os.path.isfile(first) else "is not found"
        raise InputError(f"The program {first!r} {fault}. The command is not given to a shell.")
    return [first, *words[1:]]


def _check_same_game(path: str, rules: Rules, ours: list[str]) -> None:
    """A program that is given its own game file would misread every bet of another game."""
    theirs = read_acpc_game(path)
    if theirs.shape.is_limit:  # Its stacks make no difference, unless they can run out.
        theirs = dataclasses.replace(theirs, stack=max(rules.stacks[0], theirs.unit + 1))
    for line in game_lines(theirs):
        if line not in ours:
            raise InputError(
                f"Its game file {path!r} has {line!r}, and the table does not. Give the table the same "
                "settings, or give the program {game} in place of that file."
            )
