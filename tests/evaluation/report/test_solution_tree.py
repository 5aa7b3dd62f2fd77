import dataclasses
import json
import re
import shlex

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from holdem_env import InputError, Subgame
from holdem_env.core.cards import format_cards
from holdem_env.evaluation import evaluate, write_report
from holdem_env.evaluation.report import solution_tree
from holdem_env.solving import solve
from tests.solving.subgames import FLOP, RANGES, RIVER, TURN

MARKUP = "</script><img src=x onerror=alert(1)> $data"


@pytest.fixture
def walk(browser, page):
    """Opens the page, and gives a way to find elements once the node has been drawn."""

    def find(selector):
        is_drawn = "return document.querySelector('#node').ariaBusy === 'false'"
        WebDriverWait(browser, 20, 0.02).until(lambda _: browser.execute_script(is_drawn))
        return browser.find_element("css selector", selector)

    def open_page(*size):
        page(*size)
        return find

    return open_page


@pytest.fixture(scope="module")
def turn():
    return solve(dataclasses.replace(TURN, name=MARKUP), threads=1)


def numbers(text):
    return [float(number) for number in re.findall(r"(?<![\w.])-?\d+\.\d+", text.replace(",", ""))]


def path_of(find):
    return " ".join(find("#path").text.split())


def assert_shows(browser, find, node, cell, hands, chips):
    """The frequencies, one cell in each view, and that cell's holdings. `chips` is the rounding allowed."""
    player, names = node.player, [format_cards(cards) for cards in node.holdings.tolist()]

    def percents(shares):
        return pytest.approx([100 * share for share in shares], abs=0.08)

    assert numbers(find("#next").text) == percents(node.strategy_of().values())
    values = [node.value_of(0), node.value_of(1)]
    assert numbers(find("#summary").text)[-2:] == pytest.approx(values, abs=chips)
    find("#view-0").click()
    find(f"[aria-label^='{cell}:']").send_keys(Keys.ENTER)
    reading = find(f"[aria-label^='{cell}:']").get_attribute("aria-label")
    *strategy, weight, share = numbers(reading)
    assert strategy == percents(node.strategy_of(hands).values())

    rows = browser.execute_script(
        """return [...document.querySelectorAll("#holdings tbody tr")]
            .map((row) => [row.querySelector(".cards").ariaLabel, row.innerText])"""
    )
    holdings = [names.index(name) for name, _ in rows]
    assert weight == pytest.approx(node.ranges[player, holdings].sum(), abs=0.01)
    assert [share] == percents([node.shares[player, holdings].sum()])
    for holding, (_, text) in zip(holdings, rows, strict=True):
        here, value, *moves = numbers(text)
        assert [here, *moves[::2]] == percents([node.ranges[player, holding], *node.strategy[:, holding]])
        worth = [node.values(player)[holding], *node.move_values()[:, holding]]
        assert [value, *moves[1::2]] == pytest.approx(worth, abs=chips)

    find("#view-1").click()
    worth = numbers(find(f"[aria-label^='{cell}:']").get_attribute("aria-label"))[0]
    assert worth == pytest.approx(node.value_of(player, hands), abs=chips)


def test_the_page_shows_the_figures_of_the_solution_on_a_phone(browser, page, walk, turn):
    write_report(turn, page.path)
    find = walk(360, 740)
    assert MARKUP in find("h1").text
    assert "the whole tree" in find("#tree").text
    assert numbers(find("#solution tbody").text)[::2] == pytest.approx(turn.values, abs=1e-4)
    assert_shows(browser, find, turn.root, "KQs", "KQs", 0.07)

    for step in "check", "check", "Qs", "check":
        find(f"[data-step='{step}']").click()
    river = turn.root.play("check", "check")
    assert_shows(browser, find, river.deal("Qs").play("check"), "AKo", "AKo", 0.07)
    Select(find("#card-2")).select_by_visible_text("7d")
    assert path_of(find) == "Start › 1st check › 2nd check › 7d › 1st check"
    node = river.deal("7d").play("check")
    assert_shows(browser, find, node, "QJs", "QJs", 0.07)
    find("#player-0").click()
    aces = numbers(find("[aria-label^='AA:']").get_attribute("aria-label"))[0]
    assert aces == pytest.approx(node.value_of(0, "AA"), abs=0.07)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_leduc_is_walked_by_keyboard_by_its_path_and_by_back(holdem, browser, page, walk):
    assert holdem("solve", "--variant", "leduc", "--report", page.path)[0] == 0
    find, root = walk(), solve(variant="leduc").root
    assert find("#chart .chart").text.split() == ["K", "Q", "J"]
    assert "all-in" not in find("#next").text
    find("[data-step='raise 2']").send_keys(Keys.ENTER)
    assert_shows(browser, find, root.play("raise 2"), "Q", "QcQd", 0.001)
    find("[data-step='call']").send_keys(Keys.ENTER)
    find("#next")
    ActionChains(browser).send_keys(Keys.ENTER).perform()  # The focus has moved to the first card.
    assert path_of(find) == "Start › 1st raise 2 › 2nd call › Kd"
    find("#path button:nth-of-type(2)").click()
    assert path_of(find) == "Start › 1st raise 2"
    browser.back()
    WebDriverWait(browser, 20, 0.02).until(lambda _: "Kd" in path_of(find))
    browser.refresh()
    assert_shows(browser, find, root.play("raise 2", "call").deal("Kd"), "K", "Kc", 0.001)


def test_a_page_says_what_it_leaves_out_and_how_to_get_it(browser, page, walk, monkeypatch):
    monkeypatch.setattr(solution_tree, "_MOST_NODES", 3)
    solution = solve(RIVER)
    write_report(solution, page.path)
    find = walk()
    assert "has 3 nodes, and leaves out" in find("#tree").text
    find("#next .left-out").click()
    line = re.search('line="(.*)"', find("#left-out").text)[1]
    write_report(solution, page.path, line=line)
    assert_shows(browser, walk(), solution.root.play(line), "99", "99", 0.07)


@pytest.mark.long
def test_random_boards_have_a_menu_and_a_command_that_repeats_them(holdem, browser, page, walk):
    sizes = "--bet-sizes", "river=all-in", "--bet-sizes", "1"
    run = "solve", "--subgame", "river", "--boards", 2, "--until", 2, *sizes, "--json", "--report", page.path
    found, find = json.loads(holdem(*run)[1]), walk()
    assert json.loads(holdem(*shlex.split(find("#reproduce pre").text)[1:])[1])["values"] == found["values"]
    Select(find("#board")).select_by_visible_text(board := found["boards"][1])
    root = solve(Subgame.load("river").on_board(board), bet_sizes=[], until=2).root
    assert numbers(find("#next").text) == pytest.approx(
        100 * np.array([*root.strategy_of().values()]), abs=0.06
    )


@pytest.mark.parametrize(("game", "nodes"), [({"variant": "kuhn"}, 9), ({"subgame": FLOP}, 100)])
def test_earlier_streets_come_first(monkeypatch, game, nodes):
    monkeypatch.setattr(solution_tree, "_MOST_NODES", 100)
    solution = solve(**game, max_iterations=3, threads=1)
    shown = solution_tree.solution_page(solution)["tree"]["nodes"].values()
    boards = [len(node["board"]) for node in shown]
    assert len(boards) == nodes
    assert boards == sorted(boards)
    assert boards.count(boards[0]) == len([*solution.root.line.on_street()])


def test_a_wrong_line_is_refused_before_solving(holdem, tmp_path):
    run = "solve", "--variant", "kuhn", "--report-line", "check, raise 7"
    for flags, remedy in ((), "Add --report"), (("--report", tmp_path / "a.html"), "Choose from: check"):
        status, out, error = holdem(*run, *flags)
        assert (status, out) == (2, "")
        assert remedy in error
    with pytest.raises(InputError, match="line is for a solution"):
        write_report(
            evaluate(["random", "random"], hands=60, estimator="raw"), tmp_path / "a.html", line="check"
        )
    assert not [*tmp_path.iterdir()]


@pytest.mark.long
def test_a_large_tree_stays_under_ten_megabytes(tmp_path):
    flop = Subgame(board="Kd8d3h", pot=400, stack=800, ranges=RANGES, bet_sizes=[1])
    write_report(solve(flop, max_iterations=10, threads=1), tmp_path / "a.html")
    assert 9e6 < (tmp_path / "a.html").stat().st_size < 10e6


@pytest.mark.long
def test_a_whole_flop_is_chosen_from_a_menu(browser, page, walk, monkeypatch):
    monkeypatch.setattr(solution_tree, "_MOST_NODES", 40)
    solution = solve(variant="flop", max_raises=1, max_iterations=3, threads=1)
    assert solution.root.play("call", "check").chance > 0
    write_report(solution, page.path, line="call, check, Ks7h2d")
    find = walk()
    find("#path button:nth-of-type(3)").click()
    Select(find("#flop")).select_by_index(1)
    assert_shows(browser, find, solution.root.play("call", "check").deal("Ks7h2d"), "AKs", "AKs", 0.02)
