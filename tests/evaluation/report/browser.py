"""Headless Chromium and Firefox, for the report's tests and its picture. They open only local files."""

import functools
import os
import shutil
from pathlib import Path

# By browser: the names of its program, and its driver.
BROWSERS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), "chromedriver"),
    "firefox": (("firefox", "firefox-esr"), "geckodriver"),
}
_INSTALLED_BY_CI = Path(__file__).parents[3] / ".venv-firefox" / "bin"
_CHROMIUM_FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
    *["--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars"],
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "browser.sessionhistory.max_total_viewers": 0,  # Back loads the page again, as after a long absence.
}
# Runs before each page's own script. The page's policy turns any use of the network into a violation.
_NOTE_PROBLEMS = """() => {
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
}"""


def open_browser(name="chromium"):
    """A Selenium driver, or None if the browser or its driver is not installed."""
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")  # Selenium neither downloads nor reports.
    from selenium import webdriver

    programs, driver = BROWSERS[name]
    find = functools.partial(shutil.which, path=f"{_INSTALLED_BY_CI}{os.pathsep}{os.environ['PATH']}")
    program, driver = next(filter(None, map(find, programs)), None), find(driver)
    if not program or not driver:
        return None
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    if name == "chromium":
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in _CHROMIUM_FLAGS + ["--no-sandbox"] * as_root:
            options.add_argument(flag)
        browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    else:
        options.add_argument("-headless")
        options.preferences.update(_FIREFOX_PREFERENCES)
        browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    browser.script.add_preload_script(_NOTE_PROBLEMS)
    return browser


def show(browser, path, width=1200, height=800):
    size = {"width": width, "height": height}
    browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)
    browser.get(path.absolute().as_uri())


def problems(browser):
    """The open page's errors, and every address that it has asked for."""
    asked = "performance.getEntriesByType('resource').map((entry) => entry.name)"
    return browser.execute_script(f"return [...problems, ...{asked}]")
