"""The smaller games under random legal play, against OpenSpiel's and PettingZoo's own."""

import pyspiel

import holdem_env
from benchmarks import peers
from benchmarks.harness import Row, rates
from benchmarks.tables import UNIT, random_play


def measure() -> list[Row]:
    compact, vector, theirs = rates(
        *(random_play(1024, variant="leduc", observation=name) for name in ("compact", "vector")),
        peers.openspiel_play(pyspiel.load_game("leduc_poker")),
        seconds=0.2,
    )
    rows = [
        Row(f'`Tables(1024)`, Leduc, `"{name}"`', "OpenSpiel leduc_poker", UNIT, ours, theirs, at_least=50)
        for name, ours in (("compact", compact), ("vector", vector))
    ]
    for variant, name in (("limit", "texas_holdem"), ("leduc", "leduc_holdem")):
        environments = holdem_env.env(variant=variant), peers.pettingzoo_env(2, name)
        both = rates(*map(peers.aec_play, environments), seconds=0.3)
        rows.append(Row(f"AEC environment, {variant}", f"PettingZoo {name}", UNIT, *both, at_least=15))
    return rows
