"""Text as editors save it, TOML, and names in a CSV file."""

import datetime
import enum
import tomllib
from decimal import Decimal

import numpy as np
import pytest

from holdem_env import InputError
from holdem_env.support import files
from holdem_env.support.toml import format_toml, parse_toml

WESTERN = ["Zoë", "€5", "ÀÉÎÕÜ", "O’Neil “x”", "½¾"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("block", [4, 12, 2**16])
@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_no_text_is_misread(encoding, block, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", block)
    for name in WESTERN if encoding == "cp1252" else [*WESTERN, "李上", "Иван", "🂡😀"]:
        for start in ("a=", f"#{'=' * 70}\nname = "):
            text = f"{start}'{name}'\n\n"
            (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
            assert files.read_text(tmp_path / "a") == text


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be"])
def test_a_byte_order_mark_holds_for_the_whole_file(encoding, tmp_path):
    text = "李 = 1\n" * 20_000
    (tmp_path / "a").write_bytes(f"\ufeff{text}".encode(encoding))
    assert files.read_text(tmp_path / "a") == text


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_huge_dotted_key_is_refused_with_its_size(form):
    with pytest.raises(InputError, match="100,001 parts, over the limit of 80"):
        parse_toml(form.format("a." * 100_000 + "b"))


@pytest.mark.parametrize("inline", [False, True])
def test_toml_reads_back_and_text_stays_on_its_line(inline):
    texts = ["a\n[2]\r\n", 'it\'s "x"', "\\n\\", "\0\x1b\x7f\x9b\u2028\ufeff", "'" * 3 + '"' * 3, "null", ""]
    when = datetime.datetime(2020, 1, 2, 3, 4, tzinfo=datetime.UTC)
    values = {"texts": texts, "a\nb": {"c": [{"d": when}], "e": {}}, "seed": 2**64 - 1, "last": texts[0]}
    text = format_toml(values, inline=inline)
    assert tomllib.loads(text) == parse_toml(text) == values
    assert text.replace("\n", "").isprintable()
    assert not inline or text.count("\n") == len(values)


def test_other_numbers_are_written_as_plain_ones():
    three = enum.IntEnum("Count", {"THREE": 3}).THREE
    values = {"a": np.arange(2), "b": Decimal("0.10"), "c": np.float64(1.5), "d": three, "e": np.str_("x")}
    assert format_toml(values, inline=True) == 'a = [0, 1]\nb = 0.1\nc = 1.5\nd = 3\ne = "x"\n'


def test_a_name_in_a_csv_file_steers_no_terminal_or_spreadsheet():
    assert files.csv_text("a\x1b[2J\x9b\r\u202e") == r"a\x1b[2J\x9b\r\u202e"
    assert files.csv_text("=1+1") == "'=1+1"
    assert files.csv_text("Zoë\xa0李") == "Zoë\xa0李"


def test_files_in_utf_8_and_windows_1252_may_be_joined(tmp_path):
    (tmp_path / "a").write_bytes("Zoë 李 €1\n".encode() + "José €2\n".encode("cp1252") + "Åsa\n".encode())
    assert files.read_text(tmp_path / "a") == "Zoë 李 €1\nJosé €2\nÅsa\n"
