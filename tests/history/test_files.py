"""Files as people save them, broken ones, and the command."""

import io
import json
import random
from pathlib import Path

import pytest

from holdem_env import InputError
from holdem_env.history import replay, replay_text
from holdem_env.history.formats.phh import splitting
from holdem_env.support import files
from tests.history.hands import phh

SAMPLE = Path(__file__).parents[1] / "samples" / "hands.phhs"
TEXT = SAMPLE.read_text("utf-8")
GOOD = phh("p3 f, p1 f")


def summary(results):
    return [(result.status, result.finishing_stacks, result.players) for result in results]


def statuses(text):
    return [result.status for result in replay_text(text)]


@pytest.mark.parametrize(
    "content",
    [
        *(
            TEXT.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace(" = ", "\xa0=\xa0").encode(),
        TEXT.replace("\n", "  \n\n \t").replace(" cc", "   cc ").replace("[2]", "[ '2' ] # two").encode(),
        TEXT.replace("Th", "10h").replace("cbr", "CBR").replace("'NT'", "'nt'").replace("As", "aS").encode(),
        TEXT.replace("variant", "Variant").replace("[2]", "[hand-two]").rstrip().encode(),
        TEXT.replace("[2]", "_note = '''\n[7]\n'''\n[1._mine]\na = 1\n[_more]\nb = 2\n[2]").encode(),
    ],
    ids=lambda _: "saved",
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, tmp_path):
    (tmp_path / "saved.phh").write_bytes(content)
    assert summary(replay(tmp_path / "saved.phh")) == summary(replay(SAMPLE))


@pytest.mark.parametrize("block", [8, 64, 1000])
def test_where_blocks_end_changes_nothing(block, tmp_path, monkeypatch):
    path = tmp_path / "many.phhs"
    text = TEXT * 3
    path.write_bytes(text.replace("\n", "\r\n").encode())
    monkeypatch.setattr(files, "_BLOCK", block)
    results = list(replay(path))
    assert summary(results) == summary(replay(SAMPLE)) * 3
    assert [text.split("\n")[result.line - 1] for result in results] == ["[1]", "[2]", "[3]"] * 3


@pytest.mark.parametrize(
    "bad",
    [
        "[2]\n" + GOOD[:-20],
        "[2]\n" + GOOD + "note = '''never closed",
        "[2]\n" + GOOD + "deep = " + "[" * 50_000,
        "[2]\n" + GOOD + "# " + "x" * 4_100_000,
        "[2]\n" + GOOD.replace("'p1 f'", "''," * 100_001),
        "[2]\n\0\0\0",
        "[2]",
        "[2\n" + GOOD,
    ],
    ids=["cut", "string", "deep", "long", "actions", "zeros", "empty", "header"],
)
def test_one_bad_hand_hides_no_other(bad, tmp_path):
    (tmp_path / "a.phhs").write_text(f"[1]\n{GOOD}{bad}\n[3]\n{GOOD}")
    first, second, third = replay(tmp_path / "a.phhs")
    assert [first.status, second.status, third.status] == ["ok", "error", "ok"]
    assert (second.line, third.source) == (8, f"{tmp_path / 'a.phhs'}[3]")


def test_broken_toml_is_placed_by_the_files_own_lines():
    [_, result] = replay_text(f"\n[1]\n{GOOD}[2]\n{GOOD}oops\n")
    assert "at line 16, column" in result.message
    [result] = replay_text(f"{GOOD}oops\n")
    assert "at line 7, column" in result.message


def test_joined_files_and_a_users_own_tables():
    assert statuses(GOOD + GOOD + "\ufeff" + GOOD) == ["ok"] * 3
    assert statuses(GOOD + "[notes]\nseen = true\n") == ["ok"]
    assert statuses(f"_title = 'Tuesday'\n[1]\n{GOOD}") == ["ok"]


@pytest.mark.parametrize("first", ["", "author = 'Ann'\n", "# A hand.\n", "\ufeff", "[1]\n"])
@pytest.mark.parametrize("last", ["", "\n", " ", "\nhand = 7", "\n_seen = true", "\n# The end."])
def test_joined_files_need_no_last_newline(first, last):
    results = list(replay_text((first + GOOD.rstrip() + last) * 3))
    assert summary(results) == summary(replay_text(GOOD)) * 3


def test_joined_files_may_be_longer_than_any_hand(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MAX_HAND_LENGTH", 5000)
    monkeypatch.setattr(files, "_BLOCK", 1000)
    (tmp_path / "all.phh").write_text(GOOD * 200 + "# long\n" * 5000 + GOOD * 200)
    lines = [result.line for result in replay(tmp_path / "all.phh")]
    assert lines == [*range(1, 1200, 6), *range(6201, 7400, 6)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"Winamax Poker - CashGame - HandId: #1-2-3 - Holdem no limit\n", "Winamax"),
        (b"\xef\xbb\xbfIgnition Hand #1: HOLDEM No Limit\r\n", "Ignition"),
        (b"***** Hand History for Game 1 *****\n" * 200_000, "partypoker"),
        (b"PK\x03\x04\x14\x00", "zip archive"),
        (b"", "no hand"),
        (bytes(range(256)), "no hand here in a format that is known"),
    ],
    ids=["winamax", "ignition", "party", "zip", "empty", "binary"],
)
def test_other_formats_are_refused_by_name(content, words, tmp_path):
    (tmp_path / "a.txt").write_bytes(content)
    [result] = replay(tmp_path / "a.txt")
    assert result.status == "error"
    assert words in result.message


def test_a_folder_is_searched_by_content_and_in_natural_order(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "empty").mkdir()
    names = ["2.phhs", "10.PHH", "hand.txt", "inner/bare"]
    for name in [*names, ".hidden.phh"]:
        (tmp_path / name).write_text(GOOD)
    (tmp_path / "README.md").write_text("Some hands.")
    assert [result.path for result in replay(tmp_path)] == [str(tmp_path / name) for name in names]
    missing, empty = replay([tmp_path / "missing.phh", tmp_path / "empty"])
    assert "cannot be read" in missing.message
    assert "no hand histories" in empty.message
    with pytest.raises(InputError, match="path of a file"):
        list(replay(3))


def test_files_that_are_read_ahead_keep_their_order_and_their_faults(tmp_path):
    texts = [GOOD] * 70 + [f"{GOOD}\n  [2]\n{GOOD}", f"{GOOD}\n{GOOD}", f"{GOOD}\n[", "", TEXT * 100, GOOD]
    paths = [tmp_path / f"{number}.phh" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    expected = [
        (str(path), result.key, result.line, result.status, result.message)
        for path, text in zip(paths, texts, strict=True)
        for result in replay_text(text)
    ]
    assert splitting.is_plainly_one_hand(GOOD)
    for given in (paths, tmp_path, iter(paths)):
        assert [(r.path, r.key, r.line, r.status, r.message) for r in replay(given)] == expected


def test_an_iterator_is_asked_for_no_path_before_its_turn(tmp_path):
    (path := tmp_path / "hand.phh").write_text(GOOD, "utf-8")
    paths = iter([path, path])
    assert next(replay(paths)).status == "ok"
    assert list(paths) == [path]


def test_fuzzed_hands_give_a_status_and_never_a_traceback():
    rng = random.Random(0)
    words = ["d", "dh", "db", "sm", "cc", "f", "cbr", "p1", "p2", "p3", "p4", "p10", "p0", "-", "??", "????"]
    words += ["As", "Th", "2c3c", "0", "4", "59", "1e9", ".5", "#", "é", "٣"]
    values = [
        "inf",
        "-inf",
        "nan",
        "-1",
        "0",
        "1e300",
        "0.001",
        "9" * 30,
        "''",
        "[]",
        "{}",
        "true",
        "1979-05-27",
    ]
    hands = [result.fields for result in replay(SAMPLE)]
    seen = set()
    for _ in range(1500):
        fields = rng.choice(hands)
        actions = list(fields["actions"])
        fields = fields | {"actions": actions}
        at = rng.randrange(len(actions))
        match rng.randrange(5):
            case 0:
                actions[at] = " ".join(rng.choices(words, k=rng.randint(1, 4)))
            case 1:
                actions[at] = " ".join(
                    rng.choice([word, word, *rng.choices(words)]) for word in actions[at].split()
                )
            case 2:
                actions.insert(rng.randrange(len(actions)), rng.choice([actions[at], actions.pop(at)]))
            case 3:
                fields[rng.choice([*fields, "winnings", "_max_raises", "_trimmed_ante"])] = rng.choice(values)
            case 4:
                name = rng.choice([name for name in fields if type(fields[name]) is list])
                items = list(map(repr, fields[name]))
                items[rng.randrange(len(items))] = rng.choice(values)
                fields[name] = f"[{', '.join(items)}]"
        text = phh("", **fields | {"variant": "'NT'", "ante_trimming_status": "false", "currency": None})
        [result] = replay_text(text)
        seen.add(result.status)
        assert result.status == "ok" or result.message
        if result.payoffs:
            assert sum(result.payoffs) == 0
        assert (result.hand is not None) == (result.scale > 0)
    assert seen == {"ok", "undetermined", "mismatch", "error"}


def test_the_command_prints_a_json_line_for_each_hand(holdem):
    status, out, err = holdem("replay", SAMPLE, "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert [(line["source"], line["status"], line["finishing_stacks"]) for line in lines] == [
        (f"{SAMPLE}[1]", "ok", [9.7, 8.5]),
        (f"{SAMPLE}[2]", "ok", [198, 0, 263, 199]),
        (f"{SAMPLE}[3]", "undetermined", None),
    ]
    assert (lines[0]["rake"], lines[0]["players"]) == (0.03, ["Zoë", "José"])
    assert (status, err) == (0, "3 hands: 2 ok, 1 undetermined, 0 mismatch, 0 error\n")


@pytest.mark.parametrize("bad", [phh("p1 f"), phh("p3 f, p1 f", finishing_stacks=[1000] * 3)])
def test_the_command_fails_if_any_hand_does(holdem, tmp_path, bad):
    (tmp_path / "a.phhs").write_text(f'["\x9b2J"]\n{bad}[2]\n{GOOD}', "utf-8")
    status, out, _ = holdem("replay", tmp_path, "--quiet")
    report, tally = out.splitlines()
    assert (status, tally[:13]) == (1, "2 hands: 1 ok")
    assert r"a.phhs[\x9b2J] (line 1)" in report


def test_a_name_that_the_terminal_lacks_stops_nothing(holdem, tmp_path, monkeypatch):
    (tmp_path / "a.phh").write_text(phh("p1 f", players=["A", "B", "李"]), "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
        holdem("replay", tmp_path)
    assert rb"p3 ('\u674e') was due" in out.buffer.getvalue()
