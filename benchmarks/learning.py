"""Decisions learned from per second: self-play beside MaskablePPO, and two ranks beside one.

Also the time that whole ranges take to match what self-play on single hands reaches in 20 seconds.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Row, rates
from holdem_env.evaluation import exact_exploitability
from holdem_env.learning import Recipe, load_recipe, train
from holdem_env.learning.sb3 import SB3Learner
from holdem_env.learning.selfplay import SelfPlayLearner

UNIT = "decisions/s"
SAME = {"hidden": [128, 128], "tables": 512, "steps": 32, "minibatch": 2048, "epochs": 1}


def _on_ranks(count: int, recipe: Path) -> float:
    launch = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={count}"]
    command = ["holdem_env", "train", recipe, "--out", recipe.parent / str(count), "--hands=0", "--json"]
    output = subprocess.run(
        [sys.executable, "-m", *launch, "-m", *command], check=True, capture_output=True
    ).stdout
    result = json.loads(output)
    # The first update is not timed.
    return (result["decisions"] - count * SAME["tables"] * SAME["steps"]) / result["seconds"]


def _exploitability_after(seconds: float, recipe: Recipe) -> tuple[float, float]:
    """Of a whole run of that length, and the CPU time that it took."""
    with tempfile.TemporaryDirectory() as folder:
        outcome = train(recipe.changed(minutes=seconds / 60, timer="cpu", seed=0, evaluations=0), folder)
        return exact_exploitability(outcome.policy, **recipe.table()).bb_per_100, outcome.seconds


def time_to_match(game: str, by_ranges: Recipe, by_hands: Recipe) -> Row:
    """Runs anneal, so each length is a run of its own. The first that is as good counts."""
    goal, theirs = _exploitability_after(20, by_hands)
    for seconds in (2.5, 5, 10, 20, 40):
        reached, ours = _exploitability_after(seconds, by_ranges)
        if reached <= goal:
            break
    else:
        ours = float("inf")
    return Row(
        f"whole ranges, to {goal:.2g} bb/100 in {game}", "single hands", "s", ours, theirs, at_most=0.5
    )


def matching_rows() -> list[Row]:
    leduc = load_recipe("leduc")
    return [
        time_to_match("push/fold", load_recipe("push-fold-v2"), load_recipe("push-fold")),
        time_to_match("Leduc", leduc, load_recipe("quick", game=leduc.game)),
    ]


def measure() -> list[Row]:
    recipe = load_recipe(
        minutes=0.15,
        evaluations=0,
        game={"observation": "vector"},
        selfplay=SAME | {"critic_hidden": SAME["hidden"], "device": "cpu"},
        sb3=SAME,
    )
    in_float32 = recipe.changed(selfplay={"precision": "float32"})
    learners = [SelfPlayLearner(r.game, r.selfplay, 0) for r in (recipe, in_float32)]
    learners.append(SB3Learner(recipe.game, recipe.sb3, 0))
    ours, ours_in_float32, theirs = rates(
        *(lambda each=each: each.update(0, 0)["decisions"] for each in learners)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recipe.toml")
        path.write_text(recipe.to_toml())
        one, two = _on_ranks(1, path), _on_ranks(2, path)
    return [
        Row("the self-play learner", "MaskablePPO on `HoldemVecEnv`", UNIT, ours, theirs, at_least=2),
        Row("the same, held to float32", "MaskablePPO on `HoldemVecEnv`", UNIT, ours_in_float32, theirs),
        Row("self-play on two ranks", "one rank", UNIT, two, one, at_least=1.6),
        *matching_rows(),
    ]
