"""Writes the manual's tables of settings from their declarations: python -m docs.settings_tables

A table stands below a comment that names its dataclass, such as `<!-- settings: core.rules.Rules -->`.
"""

import dataclasses
import json
import pkgutil
import re
from pathlib import Path

from holdem_env.support.settings import declared

PAGES = sorted(Path(__file__).parent.glob("*.md"))
TABLE = re.compile(r"^(<!-- settings: ([\w.]+) -->)\n(?:\n(?:\|.*\n)+)?", re.MULTILINE)
POWERS = {f"{10**9:,}": "10⁹", f"{10**12:,}": "10¹²", f"{2**62:,}": "2⁶²", f"{2**63 - 1:,}": "2⁶³ - 1"}


def row(setting):
    default = "None" if setting.default is None else json.dumps(setting.default, default=str)
    default = "" if setting.default is dataclasses.MISSING else f"`{default}`"
    allowed = ", ".join(map(repr, setting.choices)) or setting.allowed
    allowed = re.sub(r"'([^']*)'", r'`"\1"`', allowed)
    allowed = re.sub(r"\d+(,\d{3}){3,}", lambda found: POWERS.get(found[0], found[0]), allowed)
    return f"| `{setting.name}` | {default} | {allowed} | {setting.meaning} |\n"


def with_tables(text):
    """A page's text, with each table as the declarations now stand."""

    def table(found):
        settings = declared(pkgutil.resolve_name(f"holdem_env.{found[2]}"))
        head = f"{found[1]}\n\n| setting | default | allowed | meaning |\n|---|---|---|---|\n"
        return head + "".join(map(row, settings.values()))

    return TABLE.sub(table, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(with_tables(page.read_text("utf-8")), "utf-8")
