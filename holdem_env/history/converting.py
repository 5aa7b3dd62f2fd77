"""Writes histories again in another format."""

from holdem_env.history.formats.acpc.writing import AcpcWriter
from holdem_env.history.formats.writer import Writer
from holdem_env.history.replaying import Replay


class _PhhWriter(Writer):
    def add(self, result: Replay) -> str:
        return "\n" * (self.written > 0) + f"[{self.written + 1}]\n{result.to_phh()}"


WRITERS: dict[str, type[Writer]] = {"phh": _PhhWriter, "acpc": AcpcWriter}
SUFFIXES = {".phh": "phh", ".phhs": "phh", ".log": "acpc"}  # the format that a file's name asks for
