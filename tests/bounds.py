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
# Between them these reach every kernel. The other tests would only double the time.
TESTS = {
    "core": "deals hand match ranking ranking_lanes reference scenarios tournaments variants",
    "ranges": "allin equity odds subgame",
    "encoding": "actions encodings every_game sampled_hands views",
    "history": "arrays replay variants",
    "solving": "profile solve",
    "protocols": "acpc_playing",
    "agents": "agents dominated dials games populations search styles towers whole_ranges",
    "sim": "episodes hand_ends seating states",
    "envs": "interfaces memory_safety tables",
    "evaluation": "best_responses endgame estimators every_game exact lbr leaks statistics",
    "learning": "games ranges towers",
    "cli": "play",
}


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
        for folder, names in TESTS.items():
            command += [f"tests/{folder}/test_{name}.py" for name in names.split()]
        settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": cache}
        status = subprocess.run(command, cwd=ROOT, env=os.environ | settings).returncode
        missed = kernels() - {file.name.partition("-")[0] for file in Path(cache).rglob("*.nbc")}
    sys.exit(f"No test ran these kernels: {', '.join(sorted(missed))}" if missed else status)


if __name__ == "__main__":
    main()
