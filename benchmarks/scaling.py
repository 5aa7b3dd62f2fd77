"""The cost of a decision from 1 to 100,000 tables and from 2 to 10 players. Draws the manual's chart.

python -m benchmarks.scaling
"""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.harness import rates
from benchmarks.tables import under_way

COUNTS = (1, 10, 100, 1_000, 10_000, 100_000)
PLAYERS = range(2, 11)
CHART = Path(__file__).parents[1] / "docs" / "images" / "scaling.png"


def nanoseconds(count: int, players: int) -> float:
    cost = 1e9 / rates(under_way(count, num_players=players), seconds=0.1)[0]
    print(f"{count:>7,} tables, {players:>2} players: {cost:,.0f} ns a decision")
    return cost


def main() -> None:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    by_count, by_players = figure.subplots(1, 2)
    for players, marker in ((2, "o"), (6, "s")):
        by_count.loglog(
            COUNTS, [nanoseconds(n, players) for n in COUNTS], marker=marker, label=f"{players} players"
        )
    by_count.set(xlabel="tables", ylabel="nanoseconds a decision")
    by_count.legend(frameon=False)
    by_players.plot(PLAYERS, [nanoseconds(1024, players) for players in PLAYERS], marker="o", color="C2")
    by_players.set(xlabel="players, at 1,024 tables", ylabel="nanoseconds a decision", ylim=(0, None))
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(CHART, dpi=110)


if __name__ == "__main__":
    main()
