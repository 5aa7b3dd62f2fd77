import re
import tomllib
from pathlib import Path

import pytest

from holdem_env import InputError
from holdem_env.agents.shipped import NEWEST
from holdem_env.learning import load_recipe
from holdem_env.learning.recipes import BUILT_IN, parse_recipe
from holdem_env.learning.settings import scheduled

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_recipe_survives_being_written_out(name):
    recipe = load_recipe(name, seed=3)
    written = parse_recipe(recipe.to_toml())
    assert written.learner_settings == recipe.learner_settings
    assert written.to_toml() == recipe.to_toml()


def test_a_wheel_carries_every_built_in_recipe():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    carried = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert carried == {f"training/{name}.toml": f"holdem_env/recipes/{name}.toml" for name in BUILT_IN}


def test_changes_override_a_recipe_and_displace_what_they_contradict():
    recipe = load_recipe(
        "push-fold", decisions=5000, game={"stack_range": [100, 300]}, selfplay={"epochs": 3}
    )
    assert (recipe.minutes, recipe.decisions) == (0, 5000)
    assert "stack" not in recipe.game
    assert recipe.game["actions"] == "push-fold"
    assert (recipe.selfplay.epochs, recipe.selfplay.steps) == (3, load_recipe("push-fold").selfplay.steps)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minuts = 3", "'minuts'. Did you mean 'minutes'"),
        ("[selfplay]\nlearning_rat = 0.1", "Did you mean 'learning_rate'"),
        ("[selfpaly]\nepochs = 1", "Did you mean 'selfplay'"),
        ("[game]\nnum_player = 3", "Did you mean 'num_players'"),
        ("epochs = 2", "'epochs' belongs under [selfplay]"),
        ("stack = 200", "'stack' belongs under [game]"),
        ("algorithm = 'sb4'", "Did you mean 'sb3'"),
        ("minutes = nan", "minutes must be a number"),
        ("minutes = 0", "needs an end"),
        ("game = 3", "[game] must be a table"),
        ("eval_opponents = 'random'", "must be a list"),
        ("[selfplay]\ntables = 0", "selfplay.tables must be a whole number from 1"),
        ("[selfplay]\nhidden = 64", "selfplay.hidden must be a list"),
        ("[selfplay]\nentropy = [1, 2, 3]", "selfplay.entropy must be a list"),
        ("[selfplay]\ntrace = 'high'", "not 'high'"),
        ("[selfplay]\nmix = [{share = 0.7}, {share = 0.7}]", "add up to 1.4"),
        ("[selfplay]\nmix = [{share = 0.1, oponent = 'random'}]", "Did you mean 'opponent'"),
        ("[selfplay]\nmix = [{share = 0.1, num_players = 11}]", "not 11"),
        ("[game]\nactions = 'continuous'", "needs discrete actions"),
        ("format_version = 2", "recipe has format version 2"),
        ("format_version = '1'", "format_version must be a whole number"),
        ("# nothing", "holds no settings"),
        ("minutes = ", "not valid TOML"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_key(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        load_recipe(tmp_path / "mine.toml")
    assert "mine.toml" in str(refusal.value)


def test_an_unknown_recipe_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'push-fold'"):
        load_recipe("pushfold")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_recipe_reads_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "mine.toml").write_bytes(
        "# Zoë's\r\nminutes =\xa07\r\n[game]\r\nante = 5\r\n".encode(encoding)
    )
    recipe = load_recipe(tmp_path / "mine.toml")
    assert (recipe.minutes, recipe.game) == (7, {"ante": 5})


def test_a_schedule_goes_by_ratios_unless_it_touches_zero():
    assert scheduled((0.1, 0.001), 0.5) == pytest.approx(0.01)
    assert scheduled((0.1, 0.0), 0.5) == pytest.approx(0.05)


def test_a_recipe_file_keeps_the_first_versions_when_newer_agents_come(tmp_path, monkeypatch):
    monkeypatch.setitem(NEWEST, "heads-up", "heads-up-v9")
    (path := tmp_path / "released.toml").write_text(
        'start_from = "six-max"\neval_opponents = ["heads-up", "random"]\n'
        '[selfplay]\nmix = [{share = 0.5, opponent = "heads-up"}]'
    )
    recipe = load_recipe(path)
    assert (recipe.start_from, *recipe.eval_opponents) == ("six-max-v1", "heads-up-v1", "random")
    assert recipe.selfplay.mix[0]["opponent"] == "heads-up-v1"

    path.write_text(recipe.changed(start_from="heads-up", eval_opponents=["heads-up"]).to_toml())
    stored = load_recipe(path)
    assert (stored.start_from, *stored.eval_opponents) == ("heads-up-v1", "heads-up-v9")
