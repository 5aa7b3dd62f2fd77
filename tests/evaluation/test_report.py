import json
import shlex

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from holdem_env import Hand, InputError
from holdem_env.evaluation import evaluate, write_report
from holdem_env.history import replay_text, to_phh
from tests.evaluation.browser import open_browser, requested, show

MARKUP = "</script><img src=x onerror=alert(1)><!-- /* data */ &amp;"


@pytest.fixture(scope="module")
def browser():
    driver = open_browser()
    if driver is None:
        pytest.skip("the report is tested in a browser; install chromium and chromium-driver")
    yield driver
    driver.quit()


@pytest.fixture
def page(browser, tmp_path):
    """Opens report.html and gives a way to find elements. Afterwards, checks that it ran cleanly."""
    path = tmp_path / "report.html"
    requested(browser)

    def open_page(width=1200):
        show(browser, path, width)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        return lambda selector: browser.find_element("css selector", selector)

    open_page.path = path
    yield open_page
    assert browser.get_log("browser") == []
    assert {url for url in requested(browser) if not url.startswith(("data:", "chrome"))} == {path.as_uri()}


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
    button = result["agents"][0]["statistics"]["by_position"]["BTN"]
    assert rate(button["bb_per_100"], button["ci95"]) in find("#by-position").text
    assert "VPIP" in find("#by-position").text
    assert find("#winnings polyline.fair").get_attribute("points").count(",") == len(
        result["winnings"]["hands"]
    )

    assert "blinds" in find("#story").text
    find("#next").click()
    for move, chance in result["examples"][0]["strategies"][0].items():
        assert f"{move} {chance:.1%}" in " ".join(find("#story").text.split())
    ActionChains(browser).send_keys(Keys.RIGHT, Keys.RIGHT, Keys.LEFT).perform()
    assert find("#step").text.startswith("3 of")
    find("#last").click()
    assert "paid" in find("#story").text

    Select(find("#chart-agent")).select_by_index(1)
    assert find("#chart > :first-child").get_attribute("title").endswith("raise 100.0%")
    before = find("#chart").get_attribute("innerHTML")
    find("#position-BB").click()
    find("#faced-raise").click()
    assert find("#chart").get_attribute("innerHTML") != before


def test_the_command_in_a_report_reproduces_it(holdem, page):
    run = "eval", "random", "all-in", "--hands", 60, "--no-duplicate", "--stack", "500,90"
    _, out, _ = holdem(*run, "--json", "--report", page.path)
    assert holdem(*shlex.split(page()("pre").text)[1:])[1] == out


def test_a_round_robin_on_a_phone(holdem, page):
    agents = "always-fold", "all-in", "random"
    holdem("eval", *agents, "--round-robin", "--hands", 200, "--seed", 0, "--report", page.path)
    find = page(width=360)
    assert "+75.0 ± 0.0" in find("#cross").get_attribute("textContent")
    assert "always-fold" in find(".standing:last-of-type").text


def test_exploiters_have_reports(holdem, page):
    _, out, _ = holdem(
        "exploit", "tight-aggressive", "--hands", 60, "--seed", 0, "--json", "--report", page.path
    )
    result, find = json.loads(out), page()
    assert rate(result["bb_per_100"], result["ci95"]) in find("#rates").text
    assert "lower bound" in find("#rates").text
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
