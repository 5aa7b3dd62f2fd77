import contextlib
import csv
import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from holdem_env import InputError, __version__, agents
from holdem_env.learning import TrainingError, train
from holdem_env.learning.metrics import Metrics
from holdem_env.learning.run_folder import RunFolder, stored_recipe
from holdem_env.learning.trainer import Trainer

ALGORITHMS = ("selfplay", "sb3")
SAMPLES = Path(__file__).parents[1] / "samples"


def weights(source):
    return np.concatenate([array.ravel() for layer in agents.load(source).layers for array in layer])


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.name != ".lock"}


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def checkpoints(folder):
    return sorted(folder.glob("checkpoints/*.safetensors"))


def train_until_ctrl_c(recipe, folder, monkeypatch, updates=3):
    save = Trainer._save

    def save_then_interrupt(run):
        save(run)
        if run.counters.updates == updates - 1:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_save", save_then_interrupt)
        return train(recipe, folder)


def test_a_run_folder_holds_all_that_repeats_it(tiny, tmp_path):
    recipe = tiny(seed=-1, evaluations=2, eval_hands=1000, eval_opponents=["always-call"])
    outcome = train(recipe, tmp_path / "run")
    assert (outcome.decisions, outcome.finished) == (1024, True)
    assert [row["decisions"] for row in rows(outcome.folder / "metrics.csv")][-2:] == ["896", "1024"]
    evaluated = [(row["updates"], row["versions.game"]) for row in rows(outcome.folder / "evaluations.csv")]
    assert evaluated == [("4", "holdem_no_limit_v0"), ("8", "holdem_no_limit_v0")]
    assert len(np.loadtxt(outcome.folder / "metrics.csv", delimiter=",", skiprows=1)) == 8  # All numbers.
    assert [int(file.stem) for file in checkpoints(outcome.folder)] == [4, 6, 7, 8]
    assert (outcome.folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "torch" in json.loads((outcome.folder / "run.json").read_text())["starts"][0]["versions"]
    board = EventAccumulator(str(outcome.folder / "tensorboard")).Reload()
    assert len(board.Scalars("train/entropy")) == 8
    assert (weights(checkpoints(outcome.folder)[-1]) == weights(outcome.folder)).all()

    again = train(outcome.folder / "recipe.toml", tmp_path / "again")
    assert (weights(again.policy) == weights(outcome.policy)).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_stopped_and_resumed_ends_with_the_same_weights(tiny, tmp_path, monkeypatch, algorithm):
    recipe = tiny(algorithm, {"mix": [{"share": 0.5, "opponent": "past"}]} if algorithm == "selfplay" else {})
    unbroken = train(recipe, tmp_path / "unbroken")
    stopped = train_until_ctrl_c(recipe, tmp_path / "run", monkeypatch)
    assert (stopped.finished, checkpoints(stopped.folder)[-1].stem) == (False, "0000003")
    assert (weights(stopped.policy) != weights(unbroken.policy)).any()
    assert train(recipe, tmp_path / "run", resume=True).finished
    assert (weights(stopped.policy) == weights(unbroken.policy)).all()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_only_a_second_ctrl_c_stops_before_the_save(tiny, tmp_path, monkeypatch, number):
    add_update = Metrics.add_update

    def signal_twice(*arguments):
        add_update(*arguments)
        signal.raise_signal(number)
        signal.raise_signal(number)

    monkeypatch.setattr(Metrics, "add_update", signal_twice)
    with contextlib.suppress(KeyboardInterrupt):
        train(tiny(), tmp_path)
    assert [int(file.stem) for file in checkpoints(tmp_path)] == ([1, 2] if number == signal.SIGTERM else [])


@pytest.mark.parametrize("damage", [lambda saved: saved[:500], lambda saved: saved[:-9] + b"123456789"])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(tiny, tmp_path, damage):
    expected = weights(train(tiny(), tmp_path).policy)
    newest = checkpoints(tmp_path)[-1]
    newest.write_bytes(damage(newest.read_bytes()))
    (tmp_path / "policy.safetensors").unlink()
    with pytest.warns(UserWarning, match=f"{newest.name} is damaged"):
        train(tiny(), tmp_path, resume=True)
    assert (weights(tmp_path) == expected).all()
    assert [row["updates"] for row in rows(tmp_path / "metrics.csv")] == list("12345678")


def test_refusals_leave_a_run_as_it_was(tiny, tmp_path):
    train(tiny(), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="never overwritten"):
        train(tiny(), tmp_path)
    with pytest.raises(InputError, match="started with stack = 1000, and cannot resume with 400"):
        train(tiny(game={"stack": 400}), tmp_path, resume=True)
    with pytest.raises(InputError, match="algorithm = 'selfplay'"):
        train(tiny("sb3"), tmp_path, resume=True)
    with pytest.raises(InputError, match="no run to resume"):
        train(tiny(), tmp_path / "elsewhere", resume=True)
    with pytest.raises(InputError, match="Did you mean 'random'"):
        train(tiny(eval_opponents=["randum"]), tmp_path / "elsewhere")
    writer = RunFolder(tmp_path)
    with pytest.raises(InputError, match="Another process is writing"):
        train(tiny(), tmp_path, resume=True)
    writer.close()
    assert contents(tmp_path) == before
    assert not (tmp_path / "elsewhere").exists()


def test_a_full_disk_stops_the_run_with_its_checkpoints_intact(tiny, tmp_path, monkeypatch):
    train_until_ctrl_c(tiny(), tmp_path, monkeypatch)
    before = contents(tmp_path / "checkpoints")
    sync = os.fsync

    def sync_small_files(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync_small_files)
        with pytest.raises(TrainingError, match="No space left"):
            train(tiny(), tmp_path, resume=True)
    assert contents(tmp_path / "checkpoints") == before
    assert train(tiny(), tmp_path, resume=True).finished


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_nan_loss_stops_the_run_with_its_checkpoints_intact(tiny, tmp_path, monkeypatch, algorithm):
    train_until_ctrl_c(tiny(algorithm), tmp_path, monkeypatch)
    before, policy = contents(tmp_path / "checkpoints"), weights(tmp_path)
    schedule = f"holdem_env.learning.{algorithm}.scheduled"
    monkeypatch.setattr(schedule, lambda *_: float("nan"))
    with pytest.raises(TrainingError, match="NaN in update 4"):
        train(tiny(algorithm), tmp_path, resume=True)
    assert contents(tmp_path / "checkpoints") == before
    assert (weights(tmp_path) == policy).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("name", ["heads-up-v1", "six-max-v1"])
def test_a_run_starts_from_a_shipped_agent(tiny, tmp_path, name, algorithm):
    recipe = tiny(algorithm, {"learning_rate": 1e-6}, start_from=name, decisions=128)
    train(recipe, tmp_path)
    assert train(recipe.changed(decisions=256), tmp_path, resume=True).decisions == 256
    assert np.abs(weights(tmp_path) - weights(name)).max() < 1e-4


def test_the_stored_sample_run_resumes(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    before = weights(folder)
    outcome = train(stored_recipe(folder).changed(decisions=512, evaluations=2), folder, resume=True)
    assert [row["decisions"] for row in rows(folder / "metrics.csv")] == ["128", "256", "384", "512"]
    assert 0 < np.abs(weights(outcome.policy) - before).max() < 0.05
    released, new = rows(folder / "evaluations.csv")
    assert (released["bb_per_100"], released["versions.holdem-env"]) == ("-20.809091", "")
    assert new["versions.holdem-env"] == __version__

    (folder / "run.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="run folder has format version 2"):
        stored_recipe(folder)


@pytest.mark.parametrize("kills", [1, pytest.param(12, marks=pytest.mark.long)])
def test_it_resumes_after_being_killed_at_random_moments(tiny, tmp_path, kills):
    updates = 40 * (kills + 1)
    recipe, folder, moments = tiny(decisions=128 * updates), tmp_path / "run", random.Random(0)
    expected = weights(train(recipe, tmp_path / "unbroken").policy)
    command = [
        sys.executable,
        "-m",
        "holdem_env",
        "train",
        tmp_path / "unbroken" / "recipe.toml",
        "--out",
        folder,
    ]
    for kill in range(kills):
        before = checkpoints(folder)
        with subprocess.Popen(command + ["--resume"] * (kill > 0), stderr=subprocess.DEVNULL) as process:
            while checkpoints(folder)[-1:] == before[-1:]:
                assert process.poll() is None
                time.sleep(0.005)
            time.sleep(moments.uniform(0, 0.1))
            process.kill()
    assert int(checkpoints(folder)[-1].stem) < updates
    train(recipe, folder, resume=True)
    assert (weights(folder) == expected).all()
    assert not list(folder.rglob("*.tmp"))


def on_two_ranks(*arguments):
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*launch, "--nproc-per-node=2", "-m", "holdem_env", "train", *arguments, "--hands=0", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.long
def test_two_ranks_resume_from_the_checkpoint_of_the_first(tiny, tmp_path):
    # A schedule would depend on the run's length.
    steady = {"learning_rate": 1e-3, "critic_learning_rate": 1e-3, "entropy": 0.1, "exploration": 0.05}
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(tiny(learner=steady).to_toml())
    on_two_ranks(recipe, "--out", tmp_path / "unbroken")
    on_two_ranks(recipe, "--out", tmp_path / "resumed", "--decisions=512")
    on_two_ranks("--out", tmp_path / "resumed", "--resume", "--decisions=1024")
    assert (weights(tmp_path / "resumed") == weights(tmp_path / "unbroken")).all()


def test_two_ranks_learn_one_policy_from_different_deals(tiny, tmp_path):
    one = train(tiny(decisions=512), tmp_path / "one")
    result = on_two_ranks(one.folder / "recipe.toml", "--out", tmp_path / "two", "--decisions=1024")
    assert result["decisions"] == 1024
    alone, together = rows(one.folder / "metrics.csv"), rows(tmp_path / "two" / "metrics.csv")
    assert len(alone) == len(together) == 4
    # With the same deals on both ranks, the mean gradient would be that of one rank alone.
    assert np.abs(weights(tmp_path / "two") - weights(one.policy)).max() > 1e-4


def test_the_command_trains_reports_and_resumes(holdem, tmp_path):
    small = [
        "--set=selfplay.tables=16",
        "--set=selfplay.steps=8",
        "--set=evaluations=0",
        "--set=selfplay.device=cpu",
    ]
    flags = ["--out", tmp_path, "--decisions", 256, "--num-players", 3, "--json"]
    status, out, err = holdem("train", *flags, *small, "--hands", 1200)
    result = json.loads(out)
    assert (status, result["decisions"], result["policy"]) == (0, 256, str(tmp_path / "policy.safetensors"))
    assert [baseline["name"] for baseline in result["baselines"]] == list(agents.BUILT_IN[:6])
    assert "Training" in err

    status, out, _ = holdem("train", "--out", tmp_path, "--resume", "--decisions", 384, "--hands", 0)
    assert (status, out.split(" in ")[0]) == (0, "Trained on 384 decisions")
    status, _, err = holdem("train", "--out", tmp_path, "--resume", "--num-players", 4)
    assert status == 2
    assert "num_players = 3" in err


def test_without_the_extra_the_command_says_what_to_install(holdem, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    status, _, err = holdem("train", "--out", tmp_path / "run")
    assert status == 2
    assert 'pip install ".[train]"' in err
