"""What every stored format shares: whole writes, a version, and text that stays text."""

import codecs
import os
import uuid
from pathlib import Path

from holdem_env.support.errors import InputError, quote


def file_path(path: object, example: str) -> Path:
    """`path`, if it can name a file. `open` would take a number for one that is already open."""
    if isinstance(path, os.PathLike | bytes):
        path = os.fsdecode(path)
    if not isinstance(path, str) or not Path(path).name:
        raise InputError(f"path must name a file, such as {example!r}, not {quote(path)}.")
    return Path(path)


def write_atomically(path: str | Path, content: bytes | str) -> None:
    """After a crash or a full disk, the file holds all of its old content or all of its new."""
    path = Path(path)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with open(scratch, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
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


def text_encoding(start: bytes) -> str:
    """The encoding of a text file that begins with these bytes."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start[:4].count(0) == 2:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def read_text(path: Path) -> str:
    """A small text file, as any editor may have saved it."""
    content = path.read_bytes()
    try:
        text = content.decode(text_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def csv_text(text: str) -> str:
    """A name that no spreadsheet will run as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or not text[:1].isprintable()
    return f"'{text}" if is_formula else text
