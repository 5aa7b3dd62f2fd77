"""Runs this checkout, or release 0.1.0 as taken out of git, in a new process."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

RELEASE = "1e683df"
ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "build" / f"release-{RELEASE}"
RELEASED_AGENT = "heads-up"  # the name of heads-up-v1 there


def unpack_release() -> bool:
    """Puts the release in `RELEASED`. If it cannot, it says so and returns False."""
    if not (RELEASED / "training").exists():
        command = ["git", "archive", RELEASE, "holdem_env", "training"]
        try:
            archive = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout
        except (FileNotFoundError, subprocess.CalledProcessError):
            print(f"Skipped: comparing with the release needs a git clone with {RELEASE}.", file=sys.stderr)
            return False
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(RELEASED, filter="data")
    return True


def run_python(folder: Path, *arguments: str, typed: str = "", **variables: str) -> str:
    """Runs the package that is in `folder`, with bytecode kept as for an installed one."""
    settings = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": ""} | variables
    command = [sys.executable, "-P", *arguments]
    return subprocess.run(
        command, env=settings, input=typed, check=True, capture_output=True, text=True
    ).stdout
