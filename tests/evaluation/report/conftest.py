import pytest

from tests.evaluation.report.browser import BROWSERS, open_browser, problems, show


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    driver = open_browser(request.param)
    if driver is None:
        pytest.skip(f"the report is tested in {request.param}; .ci/run installs it and its driver")
    yield driver
    driver.quit()


@pytest.fixture
def page(browser, tmp_path):
    """Opens report.html and gives a way to find elements. Afterwards, checks that it ran cleanly."""
    path = tmp_path / "report.html"

    def open_page(width=1200, height=800):
        show(browser, path, width, height)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        assert problems(browser) == []
        return lambda selector: browser.find_element("css selector", selector)

    open_page.path = path
    yield open_page
    assert problems(browser) == []
