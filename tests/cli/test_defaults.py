"""Every recipe, and every command of the README, with its default flags. Only the length of a run is cut."""

import csv
import io
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from holdem_env.agents.loading import BASELINES
from holdem_env.learning.recipes import BUILT_IN, load_recipe

README = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
COMMANDS = [shlex.split(line, comments=True) for line in re.findall(r"^holdem (.*)", README, re.MULTILINE)]
ONE_UPDATE = ["--decisions", 1]
PUSH_FOLD_BASELINES = ["random", "always-fold", "all-in", "push-fold-nash"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_training(holdem, *arguments):
    status, out, err = holdem("train", *arguments, "--json")
    assert status == 0, err
    result = json.loads(out)
    recipe = load_recipe(Path(result["folder"], "recipe.toml"))
    expected = PUSH_FOLD_BASELINES if recipe.game.get("actions") == "push-fold" else list(BASELINES)
    assert [baseline["name"] for baseline in result["baselines"]] == expected
    if recipe.eval_opponents:
        with Path(result["folder"], "evaluations.csv").open() as file:
            assert len({row["opponent"] for row in csv.DictReader(file)}) == 2
    return {baseline["name"]: baseline for baseline in result["baselines"]}


@pytest.mark.parametrize("arguments", [["push-fold"], ["--actions", "push-fold"]], ids=" ".join)
def test_a_push_fold_run_ends_with_its_win_rates(holdem, arguments):
    check_training(holdem, *arguments, *ONE_UPDATE)


@pytest.mark.parametrize("recipe", BUILT_IN)
def test_a_recipe_runs_to_its_end_on_few_tables(holdem, recipe):
    small = ["selfplay.tables=100", "selfplay.steps=4", "towers.deals=4", "towers.steps=2", "eval_hands=1000"]
    few = [*(f"--set={setting}" for setting in small), "--hands=1000"]
    unmeasured = ["--set=exploitability=never"] if recipe == "flop" else []  # It takes 20 seconds.
    check_training(holdem, recipe, *ONE_UPDATE, *few, *unmeasured)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:push-fold-nash is solved for two players")
@pytest.mark.parametrize(
    "arguments",
    [*([recipe] for recipe in BUILT_IN), ["six-max", "--actions", "push-fold"]],
    ids=" ".join,
)
def test_a_recipe_runs_to_its_end(holdem, arguments):
    check_training(holdem, *arguments, *ONE_UPDATE, "--out", "own")
    if load_recipe(arguments[0]).algorithm == "selfplay":
        check_training(holdem, *arguments, *ONE_UPDATE, "--out", "sb3", "--algorithm", "sb3")


@pytest.mark.long
@pytest.mark.parametrize("arguments", [[], ["push-fold"]], ids=["make train", "push-fold"])
def test_a_short_recipe_beats_random_with_no_flag_at_all(holdem, arguments):
    result = check_training(holdem, *arguments)["random"]
    assert result["bb_per_100"] > result["ci95"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "shorter",
    [
        pytest.param(
            {"train": ["--hands=1000"], "eval": ["--hands=200"], "exploit": ["--spots=5"]}, id="few"
        ),
        pytest.param({}, id="all hands", marks=pytest.mark.long),
    ],
)
def test_the_commands_of_the_readme_run_in_their_order(holdem, monkeypatch, shorter):
    assert {"train", "eval", "exploit", "play"} <= {command[0] for command in COMMANDS}
    for command in COMMANDS:
        monkeypatch.setattr(sys, "stdin", io.StringIO("call\n" * 10))
        extra = [*shorter.get(command[0], []), *(ONE_UPDATE if command[0] == "train" else [])]
        status, out, err = holdem(*command, *extra)
        assert status == 0, f"{command}\n{err}"
        assert out


def test_the_list_of_commands_cuts_no_summary_short(holdem, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    commands = holdem("--help")[1].partition("Commands:")[2]
    assert "connect" in commands
    assert "..." not in commands


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--set", "epochs=2"], "selfplay.epochs"),
        (["--algorithm", "deep-cfr", "--set", "hidden=[8]"], "deep_cfr.hidden"),
        (["--set", "stack=200"], "game.stack"),
        (["earlier"], "--resume"),
    ],
)
def test_a_slip_in_training_gets_its_remedy(holdem, arguments, remedy):
    Path("earlier").mkdir()
    Path("earlier", "recipe.toml").write_text("minutes = 1")
    status, _, errors = holdem("train", *arguments)
    assert status == 2
    assert remedy in errors
