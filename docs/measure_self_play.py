"""Draws the learning curves of self-play.md from finished runs. It takes about five minutes.

python docs/measure_self_play.py SB3_RUN SELF_PLAY_RUN ...
"""

import csv
import sys
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

from holdem_env.evaluation import evaluate
from holdem_env.learning import learned_exploit, load_recipe

PICTURE = Path(__file__).parent / "images" / "self-play.png"
EXPLOITED_MINUTES = (1, 3, 10)

Curve = list[tuple[float, float, float]]  # minutes, bb/100 and its interval


def checkpoints(run: Path) -> dict[int, Path]:
    """The evaluated checkpoints, by the minute."""
    with (run / "evaluations.csv").open(newline="") as file:
        updates = {round(float(row["seconds"]) / 60): int(row["updates"]) for row in csv.DictReader(file)}
    return {minute: run / "checkpoints" / f"{count:07}.safetensors" for minute, count in updates.items()}


def rate(agent: str | Path, opponent: Path, hands: int) -> tuple[float, float]:
    result = evaluate([agent, opponent], hands=hands, seed=77, estimator="aivat-light").agents[0]
    return result.bb_per_100, result.ci95


def exploited(run: Path) -> Curve:
    curve, seed = [], load_recipe(run / "recipe.toml").seed
    for minute in EXPLOITED_MINUTES:
        with tempfile.TemporaryDirectory() as exploiter:
            learned_exploit(checkpoints(run)[minute], decisions=700_000, hands=100, seed=seed, out=exploiter)
            curve.append((minute, *rate(exploiter, checkpoints(run)[minute], 30_000)))
    return curve


def against(rival: Path, run: Path) -> Curve:
    return [(minute, *rate(checkpoints(run)[minute], rival, 40_000)) for minute in EXPLOITED_MINUTES]


def draw(panels: dict[str, list[Curve]]) -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (title, curves) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for number, (curve, marker) in enumerate(zip(curves, "os^vD", strict=False), 1):
            axes.errorbar(*zip(*curve, strict=True), marker=marker, capsize=3, label=f"seed {number}")
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.set(title=title, xlabel="minutes of self-play", ylabel="bb/100", xticks=EXPLOITED_MINUTES)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].legend(frameon=False)
    figure.savefig(PICTURE, dpi=110)


def main(rival: Path, runs: list[Path]) -> None:
    panels = {
        "A learned exploiter wins": [exploited(run) for run in runs],
        "The agent wins from SB3's after ten minutes": [against(rival, run) for run in runs],
    }
    print(panels)
    draw(panels)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(run) for run in sys.argv[2:]])
