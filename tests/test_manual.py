"""Runs every example of the README and the manual, a page at a time, and follows their links."""

import re
import shlex
from pathlib import Path

import pytest

from docs.settings_tables import TABLE, with_tables

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, holdem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("holdem "):
                status, _, errors = holdem(*shlex.split(line, comments=True)[1:])
                assert status == 0, f"{line}\n{errors}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_once():
    table = PAGES[0].read_text("utf-8").partition("## The manual")[2]
    assert sorted(re.findall(r"\(docs/(.+?)\)", table)) == [page.name for page in PAGES[1:]]


def test_the_tables_of_settings_follow_their_declarations():
    texts = [page.read_text("utf-8") for page in PAGES]
    tables = {found[2].rpartition(".")[2] for text in texts for found in TABLE.finditer(text)}
    assert tables >= {"Rules", "Keywords", "Recipe", "SelfPlaySettings", "SB3Settings"}
    assert [with_tables(text) for text in texts] == texts, "Run: python -m docs.settings_tables"
