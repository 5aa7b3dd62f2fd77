"""Measures the figures on the pages of the trained agents, a topic at a time, as rows of Markdown.

python docs/measure_agents.py heads-up-v1 river --size 200 --depths 20 50 100 200
python docs/measure_agents.py runs/mine/policy.safetensors opens blunders --players 6
python docs/measure_agents.py --help
"""

import argparse
import collections
import dataclasses
import itertools
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from holdem_env import Hand, Rules, agents
from holdem_env.agents.loading import BASELINES
from holdem_env.agents.shipped import with_version
from holdem_env.cli.leaks import print_leaks
from holdem_env.encoding.views import Views
from holdem_env.evaluation import (
    endgame_best_response,
    evaluate,
    fold_chances,
    local_best_response,
    search_gain,
    statistics,
)
from holdem_env.history import replay
from holdem_env.ranges.holdings import CHART_CELL, STARTING_HANDS

SEED = 2026  # No recipe or checkpoint was chosen with it.
MENUS = ("on", "off")
# In nobody's menu. A best response from the turn takes only two of the bets, to keep its tree small.
ODD_BETS, ODD_RAISES = (0.33, 0.6, 1.25, 3), (0.85,)
MIXED = ("tight-aggressive", "loose-passive", "random", "always-call", "tight-aggressive")
POSITIONS = ("UTG", "HJ", "CO", "BTN", "SB", "BB")


@dataclasses.dataclass
class Job:
    """One topic for one agent at one depth of the stacks."""

    agent: agents.Agent
    size: int
    depth: int
    flags: argparse.Namespace

    @property
    def game(self) -> dict[str, Any]:
        return {"num_players": self.flags.players, "stack": 20 * self.depth}

    @property
    def searches(self) -> bool:
        return isinstance(self.agent, agents.Search)

    def row(self, *cells: object) -> None:
        print(f"| {' | '.join(map(str, (self.agent.name, f'{self.depth} bb', *cells)))} |", flush=True)

    def wins(self, *players: Any, hands: int) -> Any:
        """What the first of some agents wins. A lone opponent fills every other seat."""
        options: dict[str, Any] = {"hands": hands, "seed": self.flags.seed, "estimator": "aivat-light"}
        return evaluate(players, **options, **self.game).agents[0]


TOPICS: dict[str, tuple[Callable[[Job], None], int, int]] = {}


def topic(size: int = 0, searching: int | None = None) -> Callable[[Callable[[Job], None]], None]:
    """Adds a topic, with its default size for a network and for an agent that searches."""

    def add(measure: Callable[[Job], None]) -> None:
        TOPICS[measure.__name__] = measure, size, searching or size

    return add


def rate(result: Any) -> str:
    return f"{result.bb_per_100:+,.1f} ± {result.ci95:.1f}"


def endgame(job: Job, street: str, **options: Any) -> Any:
    options |= {
        "from_street": street,
        "spots": job.size,
        "seed": job.flags.seed,
        "workers": job.flags.workers,
    }
    return endgame_best_response(job.agent, **options, **job.game)


def endgame_rows(job: Job, street: str) -> None:
    for menu in job.flags.menus:
        odd = {"sizes": ODD_BETS[1:3] if street == "turn" else ODD_BETS, "raise_sizes": ODD_RAISES}
        result = endgame(job, street, **(odd if menu == "off" else {}))
        share = f"{result.pct_of_pot:.2f} ± {result.pct_of_pot_ci95:.2f}% of the pot"
        job.row(f"from the {street}, {menu} the menu", f"{result.spots} spots", rate(result), share)


@topic(800, 40)
def river(job: Job) -> None:
    """What the endgame best response wins from the river. The size is spots."""
    endgame_rows(job, "river")


@topic(100, 10)
def turn(job: Job) -> None:
    """The same from the turn."""
    endgame_rows(job, "turn")


@topic(3000, 200)
def lbr(job: Job) -> None:
    """What local best response wins from the turn. The size is hands."""
    for menu in job.flags.menus:
        options = {"hands": job.size, "seed": job.flags.seed, "workers": job.flags.workers, **job.game}
        sizes = ODD_BETS if menu == "off" else None
        result = local_best_response(job.agent, from_street="turn", sizes=sizes, **options)
        job.row(f"LBR from the turn, {menu} the menu", f"{job.size:,} hands", rate(result))


@topic(4_000_000)
def copy(job: Job) -> None:
    """What a learned exploiter wins that starts as a copy of the agent. The size is its decisions."""
    from holdem_env.learning import load_recipe, train

    learner = {"anchor": 0, "entropy": [0.01, 0.002], "mix": [{"share": 1, "opponent": job.agent}]}
    recipe = load_recipe(
        "heads-up-finish" if job.flags.players == 2 else "six-max-finish",
        start_from=with_version(job.flags.agent),
        decisions=job.size,
        seed=job.flags.seed,
        evaluations=0,
        game=job.game,
        selfplay=learner,
    )
    with tempfile.TemporaryDirectory() as scratch:
        exploiter = agents.load(train(recipe, scratch).policy)
    won = evaluate([exploiter, job.agent], hands=40_000, seed=job.flags.seed, **job.game).agents[0]
    job.row("an exploiter that starts as a copy", f"{job.size:,} decisions", rate(won))


@topic(3_300_000)
def learned(job: Job) -> None:
    """What a new learned exploiter wins in one seat. The size is its decisions: ten minutes at six seats."""
    from holdem_env.learning import learned_exploit

    result = learned_exploit(job.agent, decisions=job.size, hands=60_000, seed=job.flags.seed, **job.game)
    job.row("a learned exploiter", f"{job.size:,} decisions", rate(result.agents[0]))


def wins_row(job: Job, opponent: str, hands: int) -> None:
    """For an agent that searches, `hands` measure its blueprint, and the job's size what the search adds."""
    if not isinstance(job.agent, agents.Search):
        return job.row(
            f"against `{opponent}`", f"{hands:,} hands", rate(job.wins(job.agent, opponent, hands=hands))
        )
    plain = job.wins(job.agent.blueprint, opponent, hands=hands)
    gain = search_gain(job.agent, opponent, spots=job.size, seed=job.flags.seed, **job.game)
    whole = gain._replace(
        bb_per_100=plain.bb_per_100 + gain.bb_per_100, ci95=math.hypot(plain.ci95, gain.ci95)
    )
    job.row(f"against `{opponent}`", f"{job.size} turns", rate(whole), f"the search adds {rate(gain)}")


@topic(240_000, 40)
def v1(job: Job) -> None:
    """What it wins from version 1. The size is hands, or turns for an agent that searches."""
    first = "heads-up-v1" if job.flags.players == 2 else "six-max-v1"
    wins_row(job, first, 240_000 if job.searches else job.size)
    if job.flags.players > 2:
        job.row(
            f"`{first}` at a table of it",
            f"{job.size:,} hands",
            rate(job.wins(first, job.agent, hands=job.size)),
        )


@topic(30_000, 10)
def baselines(job: Job) -> None:
    """What it wins from each baseline, with the size as for v1. The one close contest gets more."""
    hands = 30_000 if job.searches else job.size
    for name in BASELINES:
        wins_row(job, name, hands * (8 if name == "tight-aggressive" else 1))
    if job.flags.players > 2:
        others = (2 * MIXED)[: job.flags.players - 1]
        job.row("at a mixed table", f"{hands:,} hands", rate(job.wins(job.agent, *others, hands=hands)))


@topic(4000, 200)
def blunders(job: Job) -> None:
    """Its mean and its largest chance of folding a hand that it must not. The size is spots."""
    for kind, folds in fold_chances(job.agent, job.size, job.flags.seed, job.flags.players).items():
        job.row(kind, f"{folds.spots:,} spots", f"{folds.mean:.2%}", f"{folds.worst:.2%}")


@topic(200, 40)
def leaks(job: Job) -> None:
    """The leak report of the best response from the river. The size is spots."""
    print_leaks(endgame(job, "river", leaks=True).leaks)


@topic(10)
def times(job: Job) -> None:
    """Its slowest move on each street, in a limped pot against odd bets. The size is hands."""
    slowest: dict[str, float] = collections.defaultdict(float)
    for number in range(job.size + 1):
        hand, rng = (
            Hand(Rules(stack=20 * job.depth), number % 2, job.flags.seed + number),
            np.random.default_rng(number),
        )
        while not hand.is_over:
            move: str | int = "call"
            if hand.street in ("turn", "river") and hand.actor == 0:
                start = time.process_time()
                move = agents.choose_move(job.agent, hand, rng).replace("fold", "call")
                if number:  # The first hand loads the kernels.
                    slowest[hand.street] = max(slowest[hand.street], time.process_time() - start)
            elif hand.street in ("turn", "river") and hand.min_raise_to and not hand.bets[1]:
                move = min(hand.min_raise_to + 7, hand.max_raise_to or 0)
            hand.play(move)
    job.row("the slowest move", *(f"{street} {seconds:.2f} s" for street, seconds in slowest.items()))


def first_in(job: Job) -> dict[str, np.ndarray]:
    """By position, (3, holdings): the chances of a raise, a limp and a fold when all before have folded."""
    hand, chances = Hand(Rules(**job.game), seed=0), {}
    names = (
        ("BTN",)
        if job.flags.players == 2
        else (*(f"seat {n}" for n in range(1, job.flags.players - 5)), *POSITIONS[:-1])
    )
    for position in names[1 - job.flags.players :]:
        (moves,), (probabilities,) = agents.range_policy(job.agent, Views.of(hand))
        chances[position] = np.array([moves > 0, moves == agents.CALL, moves == agents.FOLD]) @ probabilities
        hand.play("fold")
    return chances


@topic()
def opens(job: Job) -> None:
    """How often it raises and limps from each seat when all before have folded, summed over all holdings."""
    for position, chances in first_in(job).items():
        job.row(position, f"opens {chances[0].mean():.1%}", f"limps {chances[1].mean():.1%}")


@topic()
def picture(job: Job) -> None:
    """Draws those opening ranges to --out."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    seats, colours = first_in(job), {"raise": "#f0a35e", "limp": "#8fc1e3", "fold": "#eeeeee"}
    columns = min(len(seats), 3)
    rows = math.ceil(len(seats) / columns)
    figure = Figure(figsize=(4.6 * columns, 4.9 * rows + 0.3), layout="constrained")
    down, across = np.divmod(np.arange(169), 13)
    for number, (position, chances) in enumerate(seats.items(), 1):
        axes = figure.add_subplot(rows, columns, number, xlim=(0, 13), ylim=(13, 0), aspect="equal")
        shares = np.array([np.bincount(CHART_CELL, row) for row in chances]) / np.bincount(CHART_CELL)
        for share, before, colour in zip(
            shares, shares.cumsum(axis=0) - shares, colours.values(), strict=True
        ):
            axes.bar(
                across + 0.95 * before, 0.95, 0.95 * share, down, align="edge", color=colour, linewidth=0
            )
        for x, y, name in zip(across, down, STARTING_HANDS, strict=True):
            axes.text(x + 0.475, y + 0.5, name, ha="center", va="center", fontsize=7)
        axes.set_title(f"{position}: raises {chances[0].mean():.0%}, limps {chances[1].mean():.0%}")
        axes.set_axis_off()
    handles = [Patch(color=colour, label=name) for name, colour in colours.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(f"{job.agent.name} at {job.depth} big blinds")
    figure.savefig(job.flags.out, dpi=110)


def first_moves(hands: list[Hand]) -> dict[str, list[str]]:
    """By position, what was done each time that all before it had folded."""
    found = collections.defaultdict(list)
    for hand in hands:
        for position, move in zip(POSITIONS, hand.history, strict=False):
            found[position].append(move.kind)
            if move.kind != "fold":
                break
    return found


@topic(12_000)
def pluribus(job: Job) -> None:
    """How six copies of it enter pots, beside the players in the folder --histories. The size is hands."""
    with tempfile.TemporaryDirectory() as scratch:
        played = Path(scratch) / "hands.phhs"
        settings = job.game | {"num_players": 6, "estimator": "raw", "duplicate": False}
        evaluate([job.agent] * 2, hands=job.size, seed=job.flags.seed, record=played, **settings)
        sides = [[each.hand for each in replay(source)] for source in (played, job.flags.histories)]
    totals = [statistics((hand, ["all"] * 6) for hand in hands)["all"] for hands in sides]
    firsts = [first_moves(hands) for hands in sides]
    for position in (*POSITIONS, "all"):
        both = [total.by_position.get(position, total) for total in totals]
        cells = [f"{getattr(side, field):.0%}" for field in ("vpip", "preflop_raise") for side in both]
        for kind in ("raise", "call"):
            moves = (first[position] for first in firsts)
            cells += [f"{kinds.count(kind) / len(kinds):.0%}" if kinds else "" for kinds in moves]
        job.row(position, *cells)


def main() -> None:
    topics = "\n".join(f"{name}: {measure.__doc__}" for name, (measure, *_) in TOPICS.items())
    parser = argparse.ArgumentParser(epilog=topics, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agent", help="a built-in name, a run folder or a policy file")
    parser.add_argument("topics", nargs="+", choices=TOPICS, metavar="topic")
    parser.add_argument("--size", type=int, help="of the sample; each topic has its own default")
    parser.add_argument("--depths", type=int, nargs="+", default=[50], help="the stacks, in big blinds")
    parser.add_argument("--players", type=int, help="the default is 6 for six-max, and otherwise 2")
    parser.add_argument("--menus", nargs="+", choices=MENUS, default=MENUS, help="the exploiter's bets")
    parser.add_argument("--search", choices=("safe", "unsafe"), help="search with the agent as the blueprint")
    parser.add_argument("--effort", type=float, default=1.0, help="of --search")
    parser.add_argument("--seed", type=int, default=SEED, help="choose on another than the default")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", default="opening-ranges.png", help="for the picture")
    parser.add_argument("--histories", help="for pluribus")
    flags = parser.parse_args()
    if "pluribus" in flags.topics and not flags.histories:
        parser.error("pluribus needs --histories FOLDER")
    flags.players = flags.players or (6 if flags.agent.startswith("six-max") else 2)
    agent = agents.load(flags.agent)
    if flags.search:
        agent = agents.Search(agent, effort=flags.effort, safe=flags.search == "safe")
        agent.name += f" ({flags.search})"
    for name, depth in itertools.product(flags.topics, flags.depths):
        measure, size, searching = TOPICS[name]
        default = searching if isinstance(agent, agents.Search) else size
        measure(Job(agent, flags.size or default, depth, flags))


if __name__ == "__main__":
    main()
