"""Reading and replaying PHH and exports, beside PokerKit on the same files; and how it grows with a file."""

import os
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from pokerkit import HandHistory

from benchmarks.harness import Row, rates
from holdem_env import Hand, Rules
from holdem_env.history import HandWriter, convert, replay

PUBLIC = Path(os.environ.get("HOLDEM_SHARED", Path(__file__).parents[2] / "shared")) / "hands"


def write_hands(path: Path, count: int) -> Path:
    """Six-player hands with about as many moves as real ones."""
    rng = np.random.default_rng(0)
    with HandWriter(path, players=list("ABCDEF")) as writer:
        for seed in range(count):
            hand = Hand(Rules(num_players=6, stack=2000), seed=seed)
            while not hand.is_over:
                if hand.to_call and rng.random() < 0.6:
                    hand.play("fold")
                elif hand.max_raise_to and rng.random() < 0.3:
                    hand.play(min(hand.min_raise_to + hand.pot // 2, hand.max_raise_to))
                else:
                    hand.play("call")
            writer.write(hand)
    return path


def ours(files: list[Path]) -> int:
    return sum(result.finishing_stacks is not None for result in replay(files))


def pokerkit(files: list[Path]) -> int:
    hands = 0
    for path in files:
        with open(path, "rb") as file:
            for history in HandHistory.load_all(file) if path.suffix == ".phhs" else [HandHistory.load(file)]:
                *_, state = history
                hands += not state.status
    return hands


def pokerkit_export(path: Path) -> int:
    """Its reader plays each hand through as it reads it, so nothing more is asked of it."""
    return sum(1 for _ in HandHistory.from_pokerstars(path.read_text("utf-8"), error_status=True))


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure() -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PokerKit warns of a field in the online hands.
        own = write_hands(Path(folder, "own.phhs"), 500)
        sets = {"500 hands that we wrote, in one file": [own]}
        if PUBLIC.is_dir():
            sets["500 Pluribus hands, a file each"] = sorted(PUBLIC.glob("pluribus/*/*.phh"))[:500]
            sets["1,000 online hands, in one file"] = sorted(PUBLIC.glob("online/*.phhs"))
        for name, files in sets.items():
            speeds = rates(partial(ours, files), partial(pokerkit, files), rounds=3)
            rows.append(Row(f"Read and replay {name}", "PokerKit", "hands/s", *speeds, at_least=20))

        rows += scaling(own, "PHH")

        export = Path(folder, "own.txt")
        convert(own, export)
        exports = {"an export of 500 hands that we wrote": export}
        if PUBLIC.is_dir():
            real = exports["a PokerStars export of 10 hands, 20 times over"] = Path(folder, "real.txt")
            text = (PUBLIC / "pokerstars/MultipleHands-10MultipleHands.txt").read_text("utf-8-sig")
            real.write_text(f"{text}\n\n\n" * 20, "utf-8")
        for name, path in exports.items():
            speeds = rates(partial(ours, [path]), partial(pokerkit_export, path), rounds=3)
            rows.append(Row(f"Read and replay {name}", "PokerKit", "hands/s", *speeds, at_least=10))
        return rows + scaling(export, "PokerStars' text")


def scaling(path: Path, kind: str) -> list[Row]:
    """From a file of 500 hands."""
    small, large = path.with_stem("small"), path.with_stem("large")
    small.write_bytes(path.read_bytes() * 10)
    large.write_bytes(path.read_bytes() * 100)
    works = [partial(ours, [large]), partial(ours, [small])]
    times = np.median([[seconds(work) for work in works] for _ in range(3)], axis=0).tolist()
    peaks = map(peak_megabytes, works)
    return [
        Row(f"Time to replay 50,000 hands of {kind}", "5,000 hands", "s", *times, at_most=12),
        Row(f"Peak allocations for 50,000 hands of {kind}", "5,000 hands", "MB", *peaks, at_most=1.2),
    ]
