"""What every stored format shares: whole writes, a version, and text that stays text."""

import codecs
import io
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from holdem_env.support.errors import InputError, quote

_BLOCK = 2**16  # bytes
_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_ARCHIVES = {b"PK\x03\x04": "zip", b"\x1f\x8b": "gzip", b"\xfd7zX": "xz", b"7z\xbc\xaf": "7z"}
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")  # Not tabs or line feeds.
_AS_WINDOWS_1252 = "holdem_env.windows-1252"  # how bytes that are no Unicode are read
codecs.register_error(
    _AS_WINDOWS_1252,
    lambda error: (error.object[error.start : error.end].decode("cp1252", "replace"), error.end),  # type: ignore[union-attr]
)


def file_path(path: object, example: str) -> Path:
    """`path`, if it can name a file. `open` would take a number for one that is already open."""
    if isinstance(path, os.PathLike | bytes):
        path = os.fsdecode(path)
    if not isinstance(path, str) or not Path(path).name:
        raise InputError(f"path must name a file, such as {example!r}, not {quote(path)}.")
    return Path(path)


def write_atomically(path: str | Path, content: bytes | str | Iterable[str]) -> None:
    """After a crash or a full disk, the file holds all of its old content or all of its new."""
    path = Path(path)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with open(scratch, "wb") as file:
            for piece in [content] if isinstance(content, bytes | str) else content:
                file.write(piece.encode() if isinstance(piece, str) else piece)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # The caller knows no scratch file.
    finally:
        if scratch.exists():
            scratch.unlink()


def check_version(kind: str, version: object, newest: int) -> None:
    if not isinstance(version, int) or isinstance(version, bool) or not 1 <= version <= newest:
        raise InputError(
            f"This {kind} has format version {quote(version)}, and this release reads up to version "
            f"{newest}. Upgrade holdem-env to open it."
        )


def read_blocks(path: str | Path) -> Iterator[str]:
    """A text file of any size, as any editor may have saved it, in blocks and with plain line ends.

    It may be in UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or in Windows-1252. Files in
    UTF-8 and in Windows-1252 may have been joined.

    Raises:
        InputError: The file cannot be read, or is an archive.
    """
    try:
        # A file object would add a tenth to the time that it takes to replay a file of one hand.
        file = os.open(path, _FOR_READING)
        try:
            block = os.read(file, _BLOCK)
            if archive := _ARCHIVES.get(block[:4]) or _ARCHIVES.get(block[:2]):
                raise InputError(f"This is a {archive} archive. Unpack it first.")
            decoder = codecs.getincrementaldecoder(json.detect_encoding(block))(_AS_WINDOWS_1252)
            lines = io.IncrementalNewlineDecoder(decoder, translate=True)
            while block:
                yield lines.decode(block)
                block = os.read(file, _BLOCK)
            if last := lines.decode(b"", final=True):
                yield last
        finally:
            os.close(file)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"The file cannot be read: {getattr(error, 'strerror', error)}.") from None


def read_text(path: str | Path) -> str:
    """The whole of a text file, read as by `read_blocks`."""
    return "".join(read_blocks(path))


def csv_text(text: str) -> str:
    """A name that no spreadsheet will run as a formula, and no terminal as a command."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or not text[:1].isprintable()
    text = _CONTROLS.sub(lambda char: ascii(char[0])[1:-1], text)
    return f"'{text}" if is_formula else text
