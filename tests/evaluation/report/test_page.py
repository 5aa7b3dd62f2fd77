import base64
import json
import re
import shlex
import zlib

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from holdem_env import Hand, InputError
from holdem_env.evaluation import evaluate, write_report
from holdem_env.history import replay_text, to_phh

MARKUP = "</script><img src=x onerror=alert(1)><!-- $data &amp;"


def recorded(hole, *moves, players=("Ann", "Bo"), **seen_by):
    """One heads-up hand, in which the first player has the button."""
    hand = Hand(hole=hole)
    for move in moves:
        hand.play(move)
    (replay,) = replay_text(to_phh(hand, players=players, **seen_by))
    return replay


@pytest.fixture(scope="module")
def session():
    """Ann raises aces three times and folds once. Bo's cards are hidden, but for the one time he raises."""
    hands = [recorded(["AsAh", "KdKc"], "raise 60", "fold", seat=0)] * 3
    hands.append(recorded(["7s2h", "KdKc"], "fold", seat=0))
    hands.append(recorded(["KdKc", "7s2h"], "raise 60", "fold", players=("Bo", "Cy")))
    return hands + [recorded(["8d3c", "7s2h"], "fold", players=("Bo", "Cy"), seat=1)] * 4


def choose(menu, start):
    options = Select(menu).options
    Select(menu).select_by_index([option.text.startswith(start) for option in options].index(True))


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def scroll_to(browser, element, block):
    browser.execute_script("arguments[0].scrollIntoView({block: arguments[1]})", element, block)


def rate(figure, ci95):
    return f"{figure:+,.1f} ± {ci95:,.1f}"


def test_a_report_shows_the_figures_of_json_and_can_be_stepped_through(holdem, browser, page):
    run = "eval", "random", "tight-aggressive", "--hands", 400, "--seed", 0
    _, out, _ = holdem(*run, "--json", "--report", page.path)
    result, find = json.loads(out), page()
    for agent in result["agents"]:
        assert rate(agent["bb_per_100"], agent["ci95"]) in find("#rates").text
        assert rate(agent["raw_bb_per_100"], agent["raw_ci95"]) in find("#rates").text
        assert f"{agent['statistics']['vpip']:.1%}" in find("#statistics").text
    assert f"Estimator: {result['estimator']}." in find("#rates").text
    assert find("#winnings .legend").text.split() == [result["estimator"], "raw"]
    button = result["agents"][0]["statistics"]["by_position"]["BTN"]
    assert rate(button["bb_per_100"], button["ci95"]) in find("#by-position").text
    assert "VPIP" in find("#by-position").text
    assert find("#winnings polyline.fair").get_attribute("points").count(",") == len(
        result["winnings"]["hands"]
    )

    assert "blinds" in find("#story").text
    assert re.search(r"sample: \d+ of the 400 hands", find("#replayer").text)
    find("#next").click()
    for move, chance in result["examples"][0]["strategies"][0].items():
        assert f"{move} {chance:.1%}" in " ".join(find("#story").text.split())
    press(browser, Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert find("#step").text.startswith("3 of")
    find("#last").click()
    assert "paid" in find("#story").text

    Select(find("#chart-agent")).select_by_index(1)
    assert find("#chart button").get_attribute("aria-label").startswith("AA: raise 100.0%")
    before = find("#chart").get_attribute("innerHTML")
    find("#position-BB").click()
    find("#faced-raise").click()
    assert find("#chart").get_attribute("innerHTML") != before


def test_the_command_in_a_report_reproduces_it(holdem, page):
    run = "eval", "random", "all-in", "--hands", 60, "--no-duplicate", "--stack", "500,90"
    _, out, _ = holdem(*run, "--json", "--report", page.path)
    assert holdem(*shlex.split(page()("pre").text)[1:])[1] == out


def test_a_round_robin_on_a_phone(holdem, browser, page):
    agents = "always-fold", "all-in", "random"
    holdem("eval", *agents, "--round-robin", "--hands", 200, "--seed", 0, "--report", page.path)
    find = page(width=360)
    assert "+75.0 ± 0.0" in find("#cross").get_attribute("textContent")
    assert "always-fold" in find(".standing:last-of-type").text
    assert "Ranks come from who beats whom" in find("#rates").text
    assert "beats always-fold by more than the interval" in find("#rates").text
    assert "Rank 1" in find(".standing").text
    assert "#" not in find("main").text
    WebDriverWait(browser, 10).until(lambda _: find("#cross .hint").is_displayed())
    find = page()
    WebDriverWait(browser, 10).until(lambda _: not find("#cross .hint").is_displayed())


def test_exploiters_have_reports(holdem, page):
    _, out, _ = holdem(
        "exploit", "tight-aggressive", "--hands", 60, "--seed", 0, "--json", "--report", page.path
    )
    result, find = json.loads(out), page()
    assert rate(result["bb_per_100"], result["ci95"]) in find("#rates").text
    assert "lower bound" in find("#rates").text
    assert "Estimator: luck taken out." in find("#rates").text
    find("#next").click()
    assert "100.0%" in find("#story").text

    holdem("exploit", "always-fold", "--method", "exact", "--stack", 200, "--report", page.path)
    find = page()
    assert "75.000" in find("#rates").text
    assert "fold 100.0%" in find("#ranges").text


def test_names_and_commentary_of_real_hands_stay_text(holdem, browser, page, tmp_path):
    hand = Hand(hole=["AsAh", "KdKc"])
    hand.play("raise 60")
    hand.play("fold")
    (tmp_path / "a.phh").write_text(to_phh(hand, seat=0, players=[MARKUP, "W" * 900], comments={0: MARKUP}))
    assert holdem("replay", tmp_path / "a.phh", "--report", page.path)[0] == 0
    find = page(width=360)
    find("#next").click()
    assert f"{MARKUP} (BTN) raises to 60\n{MARKUP}" in find("#story").text
    assert not browser.find_elements("css selector", "img")


def test_a_result_without_details_still_has_its_rates(page):
    write_report(evaluate(["all-in", "always-fold"], hands=60), page.path)
    assert "+75.0 ± 0.0" in page()("#rates").text


@pytest.mark.parametrize(
    ("opponent", "words"),
    [("always-fold", "ahead, beyond"), ("always-call", "too close to call")],
)
def test_a_lead_is_judged_in_words(page, opponent, words):
    write_report(evaluate(["all-in", opponent], hands=200, seed=0, estimator="raw"), page.path)
    find = page()
    assert words in find(".standing").text
    assert "200 hands are too few to trust" in find("#rates").text


def test_after_back_each_menu_names_what_is_shown(browser, page, session, tmp_path):
    write_report(session, page.path)
    find, elsewhere = page(), tmp_path / "elsewhere.html"
    shown = {
        "#chart-agent": "#totals",
        "#statistics-agent": "#by-position",
        "#hand-player": ".felt",
    }
    by_choice = {}
    for menu, part in shown.items():
        last = len(Select(find(menu)).options) - 1
        for index in 0, last:
            Select(find(menu)).select_by_index(index)
            by_choice[menu, index] = find(part).text
        assert by_choice[menu, 0] != by_choice[menu, last]
    elsewhere.write_text("<p>Elsewhere</p>")
    browser.get(elsewhere.as_uri())
    browser.back()
    for menu, part in shown.items():
        assert find(part).text == by_choice[menu, find(menu).get_property("selectedIndex")]


def test_totals_of_recorded_hands_count_decisions_even_with_hidden_cards(page, session):
    write_report(session, page.path)
    find = page()
    choose(find("#chart-agent"), "Ann")
    assert "raise 75.0%" in find("#totals").text  # By combinations it would be 6 of 18.
    assert "the 4 decisions" in find("#totals").text
    assert find("#chart button").get_attribute("aria-label").endswith("(3 decisions)")
    choose(find("#chart-agent"), "Bo")
    assert "raise 20.0%" in find("#totals").text  # Of the hands that were seen, he raised all.
    assert "hidden in 4 of them" in find("#totals").text


def test_hands_are_found_by_player_and_say_who_won(page, session):
    write_report(session, page.path)
    find = page()
    choose(find("#hand-player"), "Cy")
    assert len(Select(find("#hand")).options) == 5
    find("#last").click()
    assert "Bo takes back 40 that nobody called.\nBo wins the pot of 40" in find("#story").text
    assert "sample" not in find("#replayer").text


def test_a_tapped_hand_is_marked_and_its_figures_are_on_the_screen(browser, page, session):
    write_report(session, page.path)
    find = page(width=360, height=400)
    scroll_to(browser, find("#chart button"), "center")
    find("#chart button:nth-child(15)").click()
    assert find("#chart [aria-current=true]").text == "KK"
    assert find(".reading").text.startswith("KK: raise 100.0%")
    box = browser.execute_script("return arguments[0].getBoundingClientRect().toJSON()", find(".reading"))
    assert 0 <= box["top"] < box["bottom"] <= 401


def test_arrow_keys_act_only_where_the_focus_is(browser, page, session):
    write_report(session, page.path)
    find = page()
    press(browser, Keys.RIGHT)
    assert find("#step").text.startswith("1 of")
    browser.execute_script("arguments[0].focus()", find("#statistics summary"))
    press(browser, Keys.TAB, Keys.RIGHT, Keys.DOWN)
    assert find(".reading").text.startswith("KK:")
    assert find("#step").text.startswith("1 of")
    press(browser, Keys.TAB)
    assert browser.switch_to.active_element == find("#chart-agent")


def test_printing_keeps_the_colours_of_the_charts(browser, page, session):
    write_report(session, page.path)
    page()
    streams = re.findall(rb"stream\r?\n(x.*?)endstream", base64.b64decode(browser.print_page()), re.DOTALL)
    drawing = b"".join(zlib.decompressobj().decompress(stream) for stream in streams)
    assert re.search(rb"\.925\d* 0?\.541\d* 0?\.172\d* rg", drawing)  # the orange of a raise


def test_a_full_table_stays_under_three_megabytes(tmp_path):
    result = evaluate(["random"] * 5 + ["loose-passive"] * 5, hands=5000, details=True, estimator="raw")
    write_report(result, tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 3_000_000


def test_one_replay_has_a_report(tmp_path):
    hand = Hand(hole=["AsAh", "KdKc"])
    hand.play("fold")
    (replay,) = replay_text(to_phh(hand))
    write_report(replay, tmp_path / "report.html")
    assert '"title":"1 recorded hand"' in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("result", ["result.json", {"hands": 1}, None])
def test_anything_but_a_result_is_refused(tmp_path, result):
    with pytest.raises(InputError, match="A report takes"):
        write_report(result, tmp_path / "report.html")


@pytest.mark.parametrize(
    ("settings", "cells", "words"),
    [
        (dict(variant="kuhn"), 3, ["Kuhn poker", "Antes per 100 hands", "The antes are posted"]),
        (dict(variant="leduc", episode="series", max_hands=2), 3, ["Leduc hold'em", "series of 2 hands"]),
        (dict(variant="flop"), 169, ["Flop hold'em", "Big blinds per 100 hands"]),
        (dict(subgame="turn"), 9, ["Made hands", "from a random turn", "The hand starts on the turn"]),
    ],
    ids=str,
)
def test_a_report_speaks_of_its_game(browser, page, settings, cells, words):
    write_report(evaluate(["random", "random"], hands=120, seed=0, details=True, **settings), page.path)
    text = page()("body").text
    assert [part for part in words if part not in text] == []
    assert len(browser.find_elements("css selector", "#chart button")) == cells
    assert ("VPIP" in text) == ("subgame" not in settings)


def test_a_report_of_tournaments_shows_the_prizes(page):
    result = evaluate(["all-in", "random"], matches=60, payouts=[65, 35], seed=0)
    write_report(result, page.path)
    agent = result.agents[1]
    assert f"{agent.prize:.2f} ± {agent.prize_ci95:.2f}" in page()("#prizes").text


def test_leaks_are_shown_beside_the_solvers_answer(holdem, page):
    run = "exploit", "always-call", "--method", "exact", "--variant", "kuhn"
    _, out, _ = holdem(*run, "--json", "--report", page.path)
    leaks, find = json.loads(out)["leaks"], page()
    for part in leaks["by_line"]:
        assert (part["words"] or part["name"]).lower() in find("#by-line").text.lower()
    choose(find("#leak-spot"), "2.")
    spot = leaks["spots"][1]
    assert spot["words"] in find("#spot").text
    assert f"The solver {spot['solver'][0]:.1%}" in find("#spot").text


def test_a_series_has_its_rates_by_hand_number(page):
    result = evaluate(["tight-aggressive", "random"], episode="series", max_hands=8, hands=480, seed=0)
    write_report(result, page.path)
    find = page(width=400)
    assert f"{result.by_hand_number.agents[0].gain:+,.1f}" in find("#series tbody").text
    first = find("#series .fair").get_attribute("points")
    choose(find("#series-agent"), "random")
    assert len(first.split()) == len(find("#series .band").get_attribute("points").split()) / 2 == 8
    assert find("#series .fair").get_attribute("points") != first
