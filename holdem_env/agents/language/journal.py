"""The replies that a run has paid for, in a file of JSON Lines that only ever grows."""

import contextlib
import hashlib
import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from holdem_env.support.errors import InputError, quote
from holdem_env.support.files import check_version, file_path

FORMAT, VERSION = "holdem-journal", 1
_HEADING = json.dumps({"format": FORMAT, "format_version": VERSION}).encode() + b"\n"
_WRITING = threading.RLock()  # Two agents may have the same file.


class Call(NamedTuple):
    """Tells a call from all others of its run."""

    player: int  # the agent's place in the evaluation
    turn: str  # a hash of the turn's first prompt
    repeat: int  # how many earlier turns had that same prompt
    attempt: int


def hash_of(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()[:32]


class Journal:
    """Keeps each reply, and the facts of the run that it belongs to.

    Facts are written only with the first reply, so a run that never got one leaves the file free for another.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = file_path(path, "calls.jsonl").expanduser().absolute()
        self.read()

    def read(self) -> None:
        """Takes in the file as it now is.

        Raises:
            InputError: It cannot be opened, or is no journal.
        """
        self.facts: dict[str, Any] = {}
        self.replies: dict[Call, str] = {}
        self.records: dict[str, int] = {}  # by file of hands: its size before the run
        self._expected: dict[str, Any] = {}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with open(self.path, "a+b") as file:  # Writing must not first fail after a call is paid for.
                file.seek(0)
                lines = [(number, line) for number, line in enumerate(file, 1) if line.strip()]
        except OSError as error:
            raise InputError(f"Cannot open the journal {str(self.path)!r}: {error.strerror}.") from None
        if lines and not _HEADING.startswith(lines[0][1]):
            heading = _parsed(lines[0][1])
            if not isinstance(heading, dict) or heading.get("format") != FORMAT:
                raise InputError(f"{str(self.path)!r} is not a journal of from_text. Name a new file.")
            check_version("journal", heading.get("format_version"), VERSION)
        self._torn = lines.pop()[1] if lines and _is_torn(lines[-1][1]) else b""
        for number, line in lines[1:]:
            try:
                self._take(_parsed(line))
            except (TypeError, KeyError, ValueError):
                raise InputError(
                    f"Line {number} of the journal {str(self.path)!r} is damaged. Delete that line, and only "
                    "its call is made again."
                ) from None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Holds the file for one run. The system lets go of it if the process is killed.

        Raises:
            InputError: Another run holds it.
        """
        import filelock  # Importing it would slow every start.

        lock = filelock.FileLock(f"{self.path.resolve()}.lock", timeout=0)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"Another run is using the journal {str(self.path)!r}. Stop it first, or name a new journal."
            ) from None
        try:
            yield
        finally:
            lock.release()
            with contextlib.suppress(OSError):
                os.remove(lock.lock_file)

    def _take(self, entry: Any) -> None:
        if "run" in entry:
            self.facts |= entry["run"]
        elif "record" in entry:
            self.records[entry["record"]] = int(entry["size"])
        elif isinstance(entry["reply"], str):
            self.replies[Call(*(entry[name] for name in Call._fields))] = entry["reply"]
        else:
            raise TypeError

    def expect(self, facts: dict[str, Any]) -> None:
        """Holds the facts of the present run against those in the file.

        Raises:
            InputError: The journal is of another run.
        """
        facts = json.loads(json.dumps(facts))
        for name, value in facts.items():
            if self.facts.get(name, value) != value:
                raise InputError(
                    f"The journal {str(self.path)!r} is of another run: it has {name}="
                    f"{quote(self.facts[name])}, and this one has {quote(value)}. To resume that run, give "
                    "its settings. To start a new one, name a new journal."
                )
        self._expected |= {name: value for name, value in facts.items() if name not in self.facts}

    def keep(self, call: Call, prompt: str, reply: str) -> str:
        """Writes a reply, and returns the one to use: a call that was given up may have come in first."""
        with _WRITING:
            if call not in self.replies:
                self._add(call._asdict() | {"prompt": prompt, "reply": reply})
            return self.replies[call]

    def keep_record(self, path: Path, size: int) -> None:
        """Notes the size of a file of hands before the run's first."""
        with _WRITING:
            self._add({"record": str(path), "size": size})

    def _add(self, entry: dict[str, Any]) -> None:
        entries = [{"run": self._expected}, entry] if self._expected else [entry]
        with open(self.path, "a+b") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - (len(self._torn) or 1), 0))
            end = file.read()
            if self._torn and end == self._torn:
                size = file.truncate(size - len(end))
                end = b"\n"
            start = _HEADING if size == 0 else b"" if end.endswith(b"\n") else b"\n"
            file.write(start + "".join(json.dumps(one) + "\n" for one in entries).encode())
        self._expected, self._torn = {}, b""
        for one in entries:
            self._take(one)


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _is_torn(last_line: bytes) -> bool:
    """Whether a kill or a full disk cut it short."""
    return not last_line.endswith(b"\n") and _parsed(last_line) is None
