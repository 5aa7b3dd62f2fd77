import os
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Tests run side by side, and their networks are too small to gain from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data that may lie beside the checkout."""
    folder = Path(os.environ.get("HOLDEM_SHARED", ROOT.parent / "shared"))
    if not (folder / "hands").is_dir():
        pytest.skip("the public hand histories are absent; HOLDEM_SHARED names their folder")
    return folder


@pytest.fixture
def holdem(capsys):
    """Runs the command in this process, and gives its exit status, standard output and standard error."""
    from holdem_env.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code or 0, *capsys.readouterr()

    return run
