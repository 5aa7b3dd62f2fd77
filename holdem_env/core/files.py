"""What every stored format shares: whole writes, and a version."""

import os
import uuid
from pathlib import Path

from holdem_env.core.errors import InputError, quote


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
            f"This {kind} has format version {quote(version)}, and this release reads up to version {newest}. "
            "Upgrade holdem-env to open it."
        )
