import csv
import json
from pathlib import Path

import pytest

import holdem_env

LEDUC = "holdem_leduc_v0"


def named(game):
    return {"holdem-env": holdem_env.__version__, "game": game}


@pytest.mark.parametrize(
    "command",
    [
        "eval random always-call --hands 100",
        "eval --round-robin random always-call --hands 100",
        "exploit random --method exact",
    ],
)
def test_json_csv_and_report_name_the_same_versions(holdem, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    _, out, _ = holdem(
        *command.split(), "--variant", "leduc", "--json", "--csv", "a.csv", "--report", "a.html"
    )
    assert json.loads(out)["versions"] == named(LEDUC)
    assert holdem_env.env(variant="leduc").metadata["name"] == LEDUC
    with open("a.csv", newline="") as file:
        row = next(csv.DictReader(file))
    assert {name: row[f"versions.{name}"] for name in named(LEDUC)} == named(LEDUC)
    assert f'"versions":{{"holdem-env":"{holdem_env.__version__}","game":"{LEDUC}"' in Path(
        "a.html"
    ).read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "game"),
    [("solve --variant kuhn", "holdem_kuhn_v0"), ("equity AsKs 7c7d --board 2s7s9dJc", "holdem_no_limit_v0")],
)
def test_the_other_commands_name_them_too(holdem, command, game):
    assert json.loads(holdem(*command.split(), "--json")[1])["versions"] == named(game)
