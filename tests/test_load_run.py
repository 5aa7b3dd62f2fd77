from benchmarks import load
from holdem_env import Tables
from holdem_env.core.variants import VARIANTS


def test_one_round_goes_over_every_variant_and_loses_no_chip(monkeypatch, capsys):
    monkeypatch.setattr(load, "TABLES", 8)
    load.main(decisions=1)
    assert "No chip was lost" in capsys.readouterr().out
    played = {(game.get("variant"), game["episode"]) for game in load.games()}
    assert played >= {(variant, episode) for variant in VARIANTS for episode in ("hand", "series", "match")}


def test_a_lost_chip_is_noticed():
    tables = Tables(4)
    turn = tables.reset(seed=0)
    tables.records["stack"][2, 0] -= 1
    assert load.count_faults(tables.records, turn.rewards) == 1
