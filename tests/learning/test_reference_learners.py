import csv
import tracemalloc

import numpy as np
import pytest
import safetensors.numpy

from holdem_env import InputError
from holdem_env.evaluation import exact_exploitability
from holdem_env.learning import TrainingError, load_recipe, train
from holdem_env.learning.averaging import outputs_of
from holdem_env.learning.buffers import ReplayBuffer, Reservoir
from holdem_env.learning.ranks import ALONE
from holdem_env.learning.trainer import new_learner

both = pytest.mark.parametrize("algorithm", ["deep-cfr", "nfsp"])
SHARED = {"hidden": [16], "minibatch": 32, "average_steps": 2, "strategy_buffer": 100}
SMALL = {
    "deep_cfr": SHARED | {"traversals": 16, "advantage_steps": 2, "advantage_buffer": 100},
    "nfsp": SHARED
    | {"tables": 16, "hands": 2, "response_steps": 2, "replay_buffer": 100, "anticipation": 0.5},
}


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("holdem_env.learning.metrics.Metrics.draw_curves", lambda self: None)


def small(algorithm, name="leduc", **changes):
    recipe = load_recipe(name, algorithm=algorithm, seed=1, decisions=1000, evaluations=0, **SMALL)
    return recipe.changed(**changes)


def last_checkpoint(folder):
    return safetensors.numpy.load_file(max((folder / "checkpoints").iterdir()))


@pytest.mark.parametrize(
    ("algorithm", "decisions", "at_most"), [("deep-cfr", 80_000, 8), ("nfsp", 100_000, 10)]
)
def test_it_learns_kuhn(tmp_path, algorithm, decisions, at_most):
    train(load_recipe("kuhn", algorithm=algorithm, decisions=decisions, seed=0, evaluations=0), tmp_path)
    assert exact_exploitability(tmp_path, variant="kuhn").bb_per_100 < at_most  # Uniform play has 45.8.


@pytest.mark.long
def test_deep_cfr_passes_openspiels_result_in_leduc(tmp_path):
    train(load_recipe("leduc", algorithm="deep-cfr", decisions=1_400_000, seed=2, evaluations=0), tmp_path)
    assert exact_exploitability(tmp_path, variant="leduc").bb_per_100 < 38.8


def test_the_average_keeps_its_units_alive_and_plays_as_it_was_trained():
    settings = {"minibatch": 128, "traversals": 128, "advantage_steps": 1, "average_steps": 40}
    recipe = load_recipe(algorithm="deep-cfr", seed=1, game=load_recipe("leduc").game, deep_cfr=settings)
    learner = new_learner(recipe, None, ALONE)
    for number in range(8):
        learner.update(number, 0)
    observations = sums = learner.strategies.state("")["observation"].astype(np.float32)
    for weight, bias in learner.agent().layers:
        inputs = np.maximum(sums, 0)
        sums = inputs @ weight.T + bias
    assert inputs.any(axis=0).mean() > 0.6
    assert sums == pytest.approx(outputs_of(learner.average, observations), abs=1e-3)


def test_deep_cfr_keeps_the_true_regrets_of_uniform_play():
    settings = {"traversals": 20_000, "advantage_buffer": 50_000}
    learner = new_learner(small("deep-cfr", "kuhn", deep_cfr=settings), None, ALONE)
    learner.update(0, 0)
    kept = learner.regrets.state("")
    spots = np.unique(kept["observation"], axis=0, return_inverse=True)[1].ravel()
    calls = [kept["regret"][(spots == spot), 1].mean() for spot in np.unique(spots[kept["legal"][:, 0]])]
    # Facing a bet, a fold loses 1, and a call wins -2, 0 or 2 by the card. The regret is half the difference.
    assert learner.unit * np.sort(calls) == pytest.approx([-0.5, -0.5, 0.5, 0.5, 1.5, 1.5], abs=0.1)


@pytest.mark.parametrize(
    ("algorithm", "changes"),
    [("deep-cfr", {}), ("deep-cfr", {"deep_cfr": {"from_scratch": True}}), ("nfsp", {})],
)
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch, algorithm, changes):
    recipe = small(algorithm, checkpoint_seconds=0, **changes)
    train(recipe, tmp_path / "whole")
    kind = type(new_learner(recipe, None, ALONE))
    update = kind.update

    def breaking(self, number, progress):
        return update(self, number, progress) | ({"average_loss": np.nan} if number == 4 else {})

    with monkeypatch.context() as patch:
        patch.setattr(kind, "update", breaking)
        with pytest.raises(TrainingError, match="update 5"):
            train(recipe, tmp_path / "broken")
    train(tmp_path / "broken" / "recipe.toml", tmp_path / "broken", resume=True)
    whole, resumed = last_checkpoint(tmp_path / "whole"), last_checkpoint(tmp_path / "broken")
    assert whole["learner/buffers/strategies/offered"] > 100
    np.testing.assert_equal(resumed, whole)
    larger = recipe.changed(**{section: {"strategy_buffer": 200} for section in SMALL})
    with pytest.raises(InputError, match="started with strategy_buffer = 100"):
        train(larger, tmp_path / "broken", resume=True)


def test_only_the_newest_checkpoints_hold_the_buffers(tmp_path):
    train(small("nfsp", evaluations=6), tmp_path)
    files = sorted((tmp_path / "checkpoints").iterdir())
    holds = ["learner/buffers/transitions/reward" in safetensors.numpy.load_file(file) for file in files]
    assert holds == [False] * 3 + [True] * 3
    with (tmp_path / "metrics.csv").open(newline="") as file:
        first = next(row["exploitability"] for row in csv.DictReader(file) if row["exploitability"])
    assert exact_exploitability(files[0], variant="leduc").bb_per_100 == pytest.approx(float(first), rel=1e-5)


@both
@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("river", {}),
        ("flop", {}),
        ("push-fold", {}),
        (
            "quick",
            {"num_players": 3, "stack_range": [100, 600], "showdown": "choose", "observation": "planes"},
        ),
        ("kuhn", {"episode": "series"}),
    ],
)
def test_it_trains_in_other_games(algorithm, name, game):
    recipe = small(algorithm, name, game=game)
    learner = new_learner(recipe, None, ALONE)
    assert all(learner.update(number, 0)["decisions"] for number in range(2))
    assert learner.agent().variant == recipe.table()["variant"]


@both
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": {"episode": "match"}}, "solves single hands"),
        ({"game": {"actions": "continuous"}}, "needs discrete actions"),
        ({"start_from": "heads-up-v1"}, "learns from its buffers"),
        ({section: {"strategy_buffer": 10**10} for section in SMALL}, r"Buffers of .* GB is free"),
    ],
)
def test_what_does_not_fit_is_refused_before_any_work(tmp_path, algorithm, changes, message):
    with pytest.raises(InputError, match=message):
        train(small(algorithm, "quick", **changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_deep_cfr_refuses_to_try_every_size_of_raise():
    with pytest.raises(InputError, match="tries every action"):
        small("deep-cfr", "quick", game={"actions": "exact"})


@both
def test_memory_is_flat_once_the_buffers_are_full(algorithm, monkeypatch):
    monkeypatch.setattr("holdem_env.support.recycling.MOST_KEPT", 0)  # It fills up to a cap of its own.
    learner, sizes = new_learner(small(algorithm), None, ALONE), []
    tracemalloc.start()
    for number in range(12):
        learner.update(number, 0)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert all(len(buffer) == 100 < buffer.offered / 2 for buffer in learner.buffers.values())
    assert sizes[-1] - sizes[5] < 20_000  # The observations of those six updates alone take twice that.


def test_a_reservoir_keeps_an_even_sample_and_a_replay_buffer_the_latest():
    rng, kept = np.random.default_rng(0), []
    for buffer in (kind(2000, {"number": np.int64}) for kind in (Reservoir, ReplayBuffer)):
        buffer.allocate()
        for batch in np.split(np.arange(20_000), [0, 500, 7000, 7001, 15_000]):
            buffer.add(rng, batch >= 0, batch)
        kept.append(np.unique(buffer.state("")["number"]))
    assert len(kept[0]) == 2000
    assert np.bincount(kept[0] // 5000) == pytest.approx([500] * 4, abs=60)
    assert kept[1].tolist() == list(range(18_000, 20_000))
