import csv
import json
import shlex
import signal
import time
from pathlib import Path

import pytest

import holdem_env
from holdem_env.evaluation import exact_exploitability
from holdem_env.learning import train, train_seeds
from holdem_env.learning.metrics import Metrics
from holdem_env.learning.selfplay import SelfPlayLearner

KUHN = {"variant": "kuhn", "observation": "compact"}
EXACT = ["--method", "exact", "--variant", "kuhn"]


@pytest.fixture(autouse=True)
def recipe(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Metrics, "draw_curves", lambda self: None)  # It would take most of the time.
    recipe = tiny(game=KUHN, decisions=256, evaluations=2, eval_opponents=[])
    Path("tiny.toml").write_text(recipe.to_toml())
    return recipe


def weights(folder):
    return [array.tolist() for layer in holdem_env.agents.load(folder).layers for array in layer]


def test_seeds_that_were_stopped_and_resumed_end_as_single_runs_do(holdem, recipe, monkeypatch):
    update, calls = SelfPlayLearner.update, []

    def stop_in_the_second_run(self, number, progress):
        calls.append(number)
        if number == 0 and calls.count(0) == 2:
            signal.raise_signal(signal.SIGINT)
        return update(self, number, progress)

    monkeypatch.setattr(SelfPlayLearner, "update", stop_in_the_second_run)
    status, _, err = holdem("train", "tiny.toml", "--seeds", "4-5,9", "--out", "my runs")
    assert (status, sorted(path.name for path in Path("my runs").iterdir())) == (130, ["seed-4", "seed-5"])

    again = shlex.split(err.rpartition("To carry on: holdem ")[2])
    status, out, _ = holdem(*again, "--hands", 0, "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert (status, [line["seed"] for line in lines]) == (0, [4, 5, 9])
    named = {"holdem-env": holdem_env.__version__, "game": "holdem_kuhn_v0"}
    assert lines[0]["versions"] == named
    assert (
        named.items()
        < json.loads(Path("my runs/seed-9/run.json").read_text())["starts"][0]["versions"].items()
    )
    for seed in (5, 9):
        assert weights(f"my runs/seed-{seed}") == weights(train(recipe.changed(seed=seed), str(seed)).folder)
    assert weights("my runs/seed-5") != weights("my runs/seed-9")


def test_bad_seeds_and_folders_are_refused_before_any_training(holdem, recipe):
    train_seeds(recipe, "runs", [2])
    before = sorted(Path().rglob("*"))
    for flags, reason in {
        "--seeds 3-1": "rising ranges",
        "--seeds 1-99999999999": "at most 10,000",
        "--seeds 1,1": "each once",
        "--seeds 1,2 --seed 1": "contradict",
        "--seeds 1,2 --out runs": "already in use",
        "--seeds 1,2 --out runs/seed-2 --resume": "a single run",
        "--seeds 1,2 --out runs --resume --variant leduc": "cannot resume",
        "--out runs --resume": "--seeds 2",
    }.items():
        status, _, err = holdem("train", "tiny.toml", *flags.split())
        assert (status, reason in err) == (2, True), err
    assert sorted(Path().rglob("*")) == before


def test_the_cpu_timer_counts_only_the_processs_own_time(recipe, monkeypatch):
    update, spent = SelfPlayLearner.update, []

    def take_an_hour(self, number, progress):
        spent.append(3600)
        return update(self, number, progress)

    monkeypatch.setattr(SelfPlayLearner, "update", take_an_hour)
    monkeypatch.setattr(time, "process_time", lambda: sum(spent))
    assert train(recipe.changed(timer="cpu", minutes=120, evaluations=0), "run").seconds == 7200


def test_exploit_takes_a_folder_of_seeds_and_their_checkpoints(holdem, recipe):
    train_seeds(recipe, "runs", [2, 10])
    status, out, _ = holdem("exploit", "runs", "random", *EXACT, "--json")
    *runs, random = map(json.loads, out.splitlines())
    assert (status, [Path(run["agent"]).name for run in runs]) == (0, ["seed-2", "seed-10"])
    assert random["bb_per_100"] == pytest.approx(45.8333, abs=1e-3)

    assert holdem("exploit", "runs/seed-2", "--checkpoints", *EXACT, "--csv", "a.csv")[0] == 0
    with open("a.csv", newline="") as file, open("runs/seed-2/metrics.csv") as metrics:
        rows, logged = list(csv.DictReader(file)), [r for r in csv.DictReader(metrics) if r["exploitability"]]
    assert len(rows) == len(logged) >= 2
    for row, point in zip(rows, logged, strict=True):
        assert (row["trained_decisions"], row["versions.game"]) == (point["decisions"], "holdem_kuhn_v0")
        assert float(row["bb_per_100"]) == pytest.approx(float(point["exploitability"]), rel=1e-5)
    assert float(rows[-1]["bb_per_100"]) == exact_exploitability("runs/seed-2", variant="kuhn").bb_per_100


def test_several_agents_meet_the_same_deals(holdem):
    status, out, _ = holdem("exploit", "all-in", "all-in", "--hands", 60, "--json")
    first, second = out.splitlines()
    assert (status, first) == (0, second)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("random radnom", "Did you mean 'random'"),
        ("random all-in --report r.html", "for a single agent"),
        ("random --checkpoints", "needs a run folder"),
        (". --checkpoints", "holds no checkpoints"),
    ],
)
def test_exploit_refuses_before_it_measures(holdem, words, reason):
    status, out, err = holdem("exploit", *words.split(), *EXACT, "--csv", "a.csv")
    assert (status, out, Path("a.csv").exists()) == (2, "", False)
    assert reason in err
