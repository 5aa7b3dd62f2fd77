"""Decisions learned from per second: self-play beside MaskablePPO, and two ranks beside one."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Row, rates
from holdem_env.learning import load_recipe
from holdem_env.learning.sb3 import SB3Learner
from holdem_env.learning.selfplay import SelfPlayLearner

UNIT = "decisions/s"
SAME = {"hidden": [128, 128], "tables": 512, "steps": 32, "minibatch": 2048, "epochs": 1}


def _on_ranks(count: int, recipe: Path) -> float:
    launch = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={count}"]
    train = ["holdem_env", "train", recipe, "--out", recipe.parent / str(count), "--hands=0", "--json"]
    output = subprocess.run(
        [sys.executable, "-m", *launch, "-m", *train], check=True, capture_output=True
    ).stdout
    result = json.loads(output)
    # The first update is not timed.
    return (result["decisions"] - count * SAME["tables"] * SAME["steps"]) / result["seconds"]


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
    ]
