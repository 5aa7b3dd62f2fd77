"""Draws the pictures of reports. It needs the `dev` extra and Chromium: python -m docs.make_report_picture"""

import tempfile
from pathlib import Path

from holdem_env.evaluation import evaluate, write_report
from holdem_env.solving import solve
from tests.evaluation.report.browser import open_browser, show
from tests.solving.subgames import RIVER

# The page is long, so the picture sets five of its sections in two columns.
TWO_COLUMNS = """
header, main { padding-inline: 20px; }
main { grid-template-columns: 1fr 1fr; }
#cross, #reproduce, #statistics > :nth-child(n + 3), [href="#cross"] { display: none; }
#winnings { grid-area: 1 / 2 / 3; } th, td { padding-inline: 5px; font-size: 13px; }
.seat { width: 30%; }
"""


def draw_solution(browser, page):
    write_report(solve(RIVER), page, line="raise 200")
    show(browser, page, 1000, 1200)
    browser.implicitly_wait(10)
    browser.find_element("css selector", "[aria-label^='99:']").click()
    browser.find_element("id", "node").screenshot(str(Path(__file__).parent / "images" / "solution.png"))


if __name__ == "__main__":
    browser = open_browser()
    if browser is None:
        raise SystemExit("Install chromium and chromium-driver first.")
    with browser, tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        draw_solution(browser, page)
        write_report(evaluate(["heads-up-v1", "tight-aggressive"], seed=0, details=True), page)
        page.write_text(page.read_text("utf-8").replace("</style>", TWO_COLUMNS + "</style>", 1), "utf-8")
        show(browser, page, 1600, 600)
        show(browser, page, 1600, browser.execute_script("return document.documentElement.scrollHeight"))
        story = browser.find_element("id", "story")
        while not (
            story.text.startswith("heads-up") and browser.find_elements("css selector", ".board .card")
        ):
            if "paid" in story.text:
                break
            browser.find_element("id", "next").click()
        browser.save_screenshot(Path(__file__).parent / "images" / "report.png")
