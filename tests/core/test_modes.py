"""Some of the kernels' tests again without the compiler, which is how one debugs them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def assert_passes(targets, **environment):
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *targets]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    run = subprocess.run(command, cwd=HERE, env=inherited | environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_uncompiled():
    targets = [
        "test_scenarios.py",
        "test_playthrough.py",
        "../ranges/test_odds.py",
        "test_reference.py::test_a_hand_of_more_moves_than_the_record_keeps[3]",
        "test_match.py::test_going_heads_up_moves_the_big_blind_on",
        "../ranges/test_allin.py::test_mucking_by_choice_leaves_the_mean_unchanged",
        "../ranges/test_equity.py::test_the_result_is_a_plain_list_too",
    ]
    assert_passes(targets, NUMBA_DISABLE_JIT="1")


@pytest.mark.long
def test_random_tables_uncompiled():
    assert_passes(
        ["test_reference.py", "test_hand.py", "../ranges/test_equity.py::test_known_match_ups"],
        NUMBA_DISABLE_JIT="1",
    )
