import csv
import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import holdem_env
from holdem_env.learning import compare, load_recipe
from holdem_env.support.errors import InputError

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_run(folder, seed, points, recipe="kuhn", **changes):
    """A run of 60 seconds, whose exploitability was measured at `points`: {seconds: value}."""
    folder = Path(folder)
    folder.mkdir(parents=True)
    recipe = load_recipe(recipe, seed=seed, minutes=1, **changes)
    (folder / "recipe.toml").write_text(recipe.to_toml())
    named = {"holdem-env": "0.9", "game": f"holdem_{recipe.table()['variant']}_v0"}
    (folder / "run.json").write_text(json.dumps({"format_version": 1, "starts": [{"versions": named}]}))
    lines = ["updates,decisions,seconds,entropy,exploitability", "1,1,0,1.0,"]
    lines += [f"{time},{100 * time},{time},0.5,{value}" for time, value in points.items()]
    (folder / "metrics.csv").write_text("\n".join([*lines, ""]))


def write_seeds(folder, **changes):
    for seed, points in enumerate([{20: 9, 40: 5, 60: 1}, {20: 8, 50: 2, 61: 2}, {20: 7, 40: 6, 62: 6}]):
        write_run(f"{folder}/seed-{seed}", seed, points, **changes)


def test_the_mean_and_students_interval(holdem):
    write_seeds("runs/mine")
    write_run("runs/other", 0, {30: 4, 60: 3}, game={"observation": "vector"})
    curve = compare("runs").curves[0]
    assert curve.values == pytest.approx(np.array([[9, 5, 1], [8, 4, 2], [7, 6, 6]]))
    assert curve.ci95[0] == pytest.approx(4.302653 / 3**0.5, abs=1e-4)

    status, out, _ = holdem("compare", "runs", "runs/other")
    assert (status, "3.0 ± 6.6" in out, "antes/100" in out) == (0, True, True)
    with open("comparison/table.csv", newline="") as file:
        mine, other = csv.DictReader(file)
    assert [mine[key] for key in ("label", "seeds", "seconds", "mean", "max")] == [
        "mine",
        "3",
        "61.0",
        "3.0",
        "6.0",
    ]
    assert (other["ci95"], other["versions.holdem-env"], other["versions.game"]) == (
        "",
        "0.9",
        "holdem_kuhn_v0",
    )
    assert r"mine & $3$ & $61.0$ & $6{,}100$ & $3.0 \pm 6.6$ \\" in Path("comparison/table.tex").read_text()
    assert Path("comparison/figure.png").read_bytes().startswith(b"\x89PNG")
    pdf = Path("comparison/figure.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"Type3" not in pdf


def test_an_unfinished_seed_cuts_its_experiment_short():
    write_run("runs/a", 1, {15: 8, 30: 6, 60: 2})
    write_run("runs/b", 2, {15: 8, 30: 4})
    with open("runs/b/metrics.csv", "a") as file:
        file.write("45,45")
    result = compare("runs")
    assert (result.curves[0].label, result.curves[0].mean[-1]) == ("selfplay", 5)
    assert "50% of its budget" in result.warnings[0]


def test_labels_stay_text():
    write_seeds("runs/_a")
    write_seeds("runs/b", selfplay={"epochs": 2})
    label = "=1+$\\frac{x$ 5% & [b]\x1b"
    assert [text.get_text() for text in compare("runs").figure().legends[0].get_texts()] == ["_a", "b"]
    result = compare("runs", labels=[label, "*b"], title="$\\oops$\n\\input{x}")
    result.save("out")  # Matplotlib would fail on either as a formula.
    assert result.to_csv().splitlines()[1].startswith('"\'=1+$\\frac{x$ 5% & [b]\\x1b",')
    comment, start, *_, first, second, _, _ = result.to_latex().splitlines()
    assert (comment[0], start) == ("%", r"\begin{tabular}{lrrrr}")
    assert first.startswith(r"=1+\$\textbackslash{}frac\{x\$ 5\% \& {[}b{]}\textbackslash{}x1b & ")
    assert second.startswith("{*}b & ")


@pytest.mark.parametrize(
    ("other", "flags", "reason"),
    [
        (dict(recipe="leduc"), [], "different games: variant is 'kuhn' in one and 'leduc'"),
        (dict(game={"stack": 2}), [], "different games: stack"),
        (dict(timer="cpu"), [], "count their seconds differently"),
        (dict(seed=1), [], "the same seed"),
        (dict(points={}), [], "'other' has not measured 'exploitability'"),
        (dict(points={1: 5}), [], "stopped before"),
        (dict(points={60: "x"}), [], "is damaged"),
        ({}, ["--measure", "entrpy"], "Did you mean 'entropy'"),
        ({}, ["--label", "a", "--label", "b"], "one label for each"),
        ({}, ["--x", "hands"], "Unknown x axis"),
        ({}, ["nowhere"], "no run in 'nowhere'"),
        ({}, ["--out", "other/run.json"], "is a file"),
    ],
)
def test_what_is_refused_writes_nothing(holdem, other, flags, reason):
    write_seeds("runs")
    write_run("other", **dict(seed=7, points={60: 1}) | other)
    status, out, err = holdem("compare", "runs", "other", *flags)
    assert (status, out, Path("comparison").exists()) == (2, "", False)
    assert reason in err


def test_another_version_of_the_game_is_another_game():
    write_seeds("runs")
    info = Path("runs/seed-1/run.json")
    info.write_text(info.read_text().replace("_v0", "_v1"))
    with pytest.raises(InputError, match="different games: the version is 'holdem_kuhn_v0'"):
        compare("runs")


def test_a_run_of_the_release_is_compared_by_its_win_rate():
    shutil.copytree(ROOT / "tests/samples/run-v1", "old")
    result = compare("old")
    assert (result.heading, result.curves[0].mean[-1]) == ("bb/100 against always-call", -20.809091)
    assert result.versions == {"holdem-env": "0.1.0", "game": "holdem_no_limit_v0"}


def test_the_citation_follows_the_package():
    citation = (ROOT / "CITATION.cff").read_text("utf-8").splitlines()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert f"version: {holdem_env.__version__}" in citation
    assert f"  - name: {project['authors'][0]['name']}" in citation
