"""Runs every kernel with bounds checks, under which a wrong index is an error: `make test-bounds`.

The cache starts empty, so afterwards it shows which kernels the tests reached.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
# The tests of the command, the manual and the browsers reach no kernel that these do not.
FOLDERS = (
    "core",
    "ranges",
    "encoding",
    "history",
    "agents",
    "sim",
    "envs",
    "wrappers",
    "evaluation",
    "learning",
)
SLOW_AND_NO_NEW_KERNEL = ("core/test_modes.py", "envs/test_workers.py", "evaluation/test_report.py")


def kernels():
    """Each as its cache file begins: "module.function"."""
    return {
        f"{file.stem}.{name}"
        for file in (ROOT / "holdem_env").rglob("*.py")
        for name in re.findall(r"^@\w*kernel\ndef (\w+)", file.read_text("utf-8"), re.MULTILINE)
    }


def main():
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-m", "pytest", "-q", "--numprocesses", "auto", "--maxprocesses", "4"]
        command += [f"tests/{folder}" for folder in FOLDERS]
        command += [f"--ignore=tests/{file}" for file in SLOW_AND_NO_NEW_KERNEL]
        settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": cache}
        status = subprocess.run(command, cwd=ROOT, env=os.environ | settings).returncode
        missed = kernels() - {file.name.partition("-")[0] for file in Path(cache).rglob("*.nbc")}
    sys.exit(f"No test ran these kernels: {', '.join(sorted(missed))}" if missed else status)


if __name__ == "__main__":
    main()
