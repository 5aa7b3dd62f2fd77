"""Loads a script from training/, and reads the win rates that it prints."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

TRAINING = Path(__file__).parents[2] / "training"
RATE = re.compile(r"^(before|after), against ([\w-]+): ([+-]\d+) ± (\d+) bb/100$", re.MULTILINE)


def need(library):
    return pytest.importorskip(library, reason=f"{library} is absent; `make test-libraries` runs this test")


def load(name):
    return SimpleNamespace(**runpy.run_path(str(TRAINING / f"{name}.py")))


def assert_it_learns(script, capsys, tmp_path, *flags, baseline="random"):
    """The interval after training lies wholly above 0, and above the interval before."""
    out = tmp_path / "agent.safetensors"
    script.main([*flags, "--out", str(out)])
    printed = capsys.readouterr().out
    print(printed)
    assert out.is_file()
    rates = {(when, name): (int(rate), int(ci95)) for when, name, rate, ci95 in RATE.findall(printed)}
    (before, before_ci95), (after, after_ci95) = rates["before", baseline], rates["after", baseline]
    assert after - after_ci95 > max(before + before_ci95, 0)
