import json

import pytest


def test_json(holdem):
    status, out, _ = holdem("equity", "AsKs", "7c7d", "--board", "2s 7s 9d Jc", "--json")
    result = json.loads(out)
    assert status == 0
    assert result["equity"] == pytest.approx([7 / 44, 37 / 44])
    assert (result["exact"], result["wins"], result["showdowns"]) == (True, [7, 37], 44)
    assert result["best_hands"][1]["name"] == "three of a kind, sevens"
    assert [len(cards) for cards in result["outs"]] == [7, 0]


def test_the_table_says_whether_it_is_exact(holdem):
    _, exact, _ = holdem("equity", "AsAh", "KdKc", "--pot", 150, "--to-call", 50)
    assert all(words in exact for words in ("81.26%", "Exact, over 1,712,304", "even at 25.00%"))
    _, sampled, _ = holdem("equity", "AsAh", "QQ+,AKs", "--sample", "--samples", 1000)
    assert all(words in sampled for words in ("standard error", "Sampled from 1,000"))


@pytest.mark.parametrize(
    "arguments", [["AsAh"], ["AsAh", "AsKd"], ["AsAh", "\x1b[2J"], ["AA", "KK", "--pot", "5"]]
)
def test_bad_input_gets_one_line(holdem, arguments):
    status, out, err = holdem("equity", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "\x1b" not in err
