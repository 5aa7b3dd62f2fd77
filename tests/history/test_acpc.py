"""The ACPC's game files and logs."""

import re
import warnings

import pokerkit
import pytest

from holdem_env import Hand, InputError, Rules
from holdem_env.history import read_acpc_game, replay, replay_text, to_phh
from holdem_env.history.formats.acpc.games import game_lines, parse_game
from holdem_env.history.formats.acpc.writing import AcpcWriter
from tests.protocols.stand_ins import mutations, random_hand

LIMIT = """GAMEDEF
limit
numPlayers = 2
numRounds = 4
blind = 10 5
raiseSize = 10 10 20 20
firstPlayer = 2 1 1 1
maxRaises = 3 4 4 4
numSuits = 4
numRanks = 13
numHoleCards = 2
numBoardCards = 0 3 1 1
END GAMEDEF
"""
LEDUC = "limit;numPlayers=2;numRounds=2;blind=1 1;raiseSize=2 4;maxRaises=2 2;numSuits=2;numRanks=3;"
LEDUC += "numHoleCards=1;numBoardCards=0 1"
LOG = """# name/game/hands/seed match games/holdem.nolimit.3p.game 3 0
#--t_response 600000
STATE:0:r225ff:3c9s|6d5s|9dTs:-50|-100|150:Ann|Bob|Zoë
STATE:1:r201cc/r301cf/cc/cc:2c3d|2h3h|4c4d/AsKsQs/Js/Ts:100.5|100.5|-201:Bob|Zoë|Ann
STATE:2:cr20000fc///:AsAh|KdKc|2c7d/3c8d9h/Js/4s:20100|-100|-20000:Zoë|Ann|Bob
SCORE:-351|-19999.5|20350.5:Ann|Bob|Zoë
"""


def written(results):
    writer, text = AcpcWriter(), ""
    for result in results:
        text += writer.add(result)
        writer.written += 1
    return text + writer.finish()


def replayed(hand, **details):
    return next(replay_text(to_phh(hand, **details)))


def outcomes(results):
    return [(result.status, result.payoffs, result.players, result.warnings) for result in results]


def test_game_files(tmp_path):
    (tmp_path / "a.game").write_text(
        "# mine\n\n" + LIMIT.upper() + "anything", encoding="utf-16", newline="\r\n"
    )
    assert read_acpc_game(tmp_path / "a.game") == Rules(
        variant="limit", stack=500, small_blind=5, big_blind=10
    )
    assert parse_game(LEDUC) == Rules(variant="leduc")
    assert parse_game(LIMIT.replace("maxRaises = 3 4 4 4", "")).raise_caps == (255,) * 4
    for settings in {"variant": "kuhn"}, {"variant": "flop"}, {"num_players": 3, "stack": (50, 60, 70)}:
        assert parse_game("\n".join(game_lines(Rules(**settings)))) == Rules(**settings)
    with pytest.raises(InputError, match=r"game file '.*b\.game'\. The file cannot be read"):
        read_acpc_game(tmp_path / "b.game")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (
            "numHoleCards = 4",
            "numHoleCards is 4, but such a limit game is played here only with numHoleCards = 2 or 1",
        ),
        ("numRanks = 9", "numRanks is 9"),
        ("numBoardCards = 0 2 2 1", "numBoardCards is 0 2 2 1"),
        ("blind = 5 10", "blind is 5 10"),
        ("firstPlayer = 1 1 1 1", "only with firstPlayer = 2 1 1 1"),
        ("raiseSize = 10 10 20 40", "only with raiseSize = 10 10 20 20"),
        ("maxRaises = 3 0 4 4", "maxRaises is 3 0 4 4"),
        ("numPlayers = 3", "blind must list 3 numbers"),
        ("numPlayers = 11", "numPlayers must be from 2 to 10"),
        ("stack = 10 100", "stack is 10 100"),
        ("blinds = 10 5", "Did you mean 'blind'"),
        ("blind = 0.10 0.05", "The line 'blind = 0.10 0.05' is not one of a game file"),
    ],
)
def test_a_game_that_is_not_ours_is_refused_by_its_setting(line, words):
    with pytest.raises(InputError, match=re.escape(words)):
        parse_game(LIMIT.replace("END", f"{line}\nEND"))


def test_a_log_with_a_split_pot():
    first, split, all_in = replay_text(LOG)
    assert (first.status, first.payoffs, first.players) == ("ok", [-50, -100, 150], ["Ann", "Bob", "Zoë"])
    assert (split.status, split.payoffs, "halves an odd chip" in split.message) == (
        "ok",
        [101, 100, -201],
        True,
    )
    assert (all_in.status, all_in.warnings, all_in.source, all_in.line) == ("ok", (), "<text>[2]", 5)
    assert written(replay_text(LOG)).splitlines()[1:] == LOG.splitlines()[2:]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("|150:", "|149:"),
        ("|150:", "|151:"),
        ("-50|-100", "-49|-101"),
        ("100.5|100.5", "100|100.5"),
        ("r201", "r200"),
    ],
)
def test_a_changed_amount_is_a_mismatch(old, new):
    statuses = [result.status for result in replay_text(LOG.replace(old, new))]
    assert sorted(statuses[:3]) == ["mismatch", "ok", "ok"]


def test_a_changed_score_is_found():
    *_, score = replay_text(LOG.replace("-351", "-352"))
    assert (score.status, score.message) == (
        "error",
        "The SCORE of 'Ann' is -352, but the hands sum to -351.",
    )


def test_where_the_game_comes_from(tmp_path, holdem):
    log, game = tmp_path / "match.log", tmp_path / "small.game"
    log.write_text("# name/game/hands/seed m /far/small.game 1 0\nSTATE:0:crc/rc:Ah|Qs/Qh:-7|7:a|b")
    assert "'small.game' is not beside the log" in next(replay(log)).message
    game.write_text(LEDUC.replace(";", "\n"))
    [result] = replay(tmp_path)
    assert (result.status, result.variant, result.hand.hole) == ("ok", "leduc", ["Kc", "Jd"])
    game.write_text(LEDUC.replace("2 4", "2 6"))
    assert [result.message.count("raiseSize is 2 6") for result in replay(log)] == [1]
    (tmp_path / "other").write_text(LEDUC)
    assert holdem("replay", log, "--game", tmp_path / "other")[0] == 0
    game.write_text(LIMIT)
    assert "game file of the ACPC" in holdem("replay", game)[1]

    for line, variant in (
        ("rrf:3hTs|AdQd:20|-20", "limit"),
        ("f:3hTs|AdQd:5|-5", "limit"),
        ("r300f:3hTs|AdQd:-100|100", "no-limit"),
    ):
        [guessed] = replay_text(f"STATE:0:{line}:a|b")
        assert (guessed.status, f"taken to be {variant} with" in guessed.warnings[0]) == ("ok", True)


def test_a_short_all_in_reopens_the_betting():
    game = "# " + "; ".join(game_lines(Rules(num_players=3, stack=(130, 1000, 1000))))
    [result] = replay_text(
        f"{game}\nSTATE:0:r100r130cr1000f///:AhAd|2c3d|2h3h/AsKs9d/Js/7c:260|-130|-130:a|b|c"
    )
    assert (result.status, len(result.warnings)) == ("ok", 1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("STATE:1:r225ff:3c9s|6d5s|9d", "cards do not fit"),
        ("STATE:1:r225ff:3c9s|6d5s|9dTs:-50|-100", "a payoff and a name for each of 3"),
        ("STATE:1:rff:3c9s|6d5s|9dTs:-50|-100|150:a|b|c", "of another game"),
        ("STATE:1:r225ff:3c9s|6d5s|9dXs:-50|-100|150:a|b|c", "not a state of the ACPC"),
        ("TATE:1:r225ff:3c9s|6d5s|9dTs:-50|-100|150:a|b|c", "not a state of the ACPC"),
        ("STATE:1:r225ff:3c9s|6d5s|9d9s:-50|-100|150:a|b|c", "already out"),
        ("STATE:1:" + "c" * 10**6, "not a state of the ACPC"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_line_hides_no_other(line, words):
    lines = LOG.splitlines()
    results = list(replay_text("\n".join([*lines[:3], line, lines[4]])))
    assert [result.status for result in results] == ["ok", "error", "ok"]
    assert words in results[1].message


def test_a_log_as_people_save_it(tmp_path):
    (tmp_path / "a.txt").write_text(
        "\n" + LOG.replace("\n", " \n\n").rstrip(), encoding="utf-16", newline="\r\n"
    )
    assert outcomes(replay(tmp_path)) == outcomes(replay_text(LOG))


def test_fuzzed_files_give_results_or_our_error():
    messages = "TO 1 at 1.5 MATCHSTATE:0:0:r300:5d5c|\nTO 2 at 1.6 MATCHSTATE:1:0:r300f:|9hQd\n"
    for text in mutations(written(replay_text(LOG)) + LOG + messages, 700):
        assert all(result.status == "ok" or result.message for result in replay_text(text))
    for text in mutations(LIMIT, 1000):
        try:
            assert parse_game(text).variant == "limit"
        except InputError as error:
            assert str(error).isprintable()  # noqa: PT017


@pytest.mark.parametrize("name", ["2p.limit.log", "2p.nolimit.log"])
def test_the_real_logs_replay_and_are_written_again_as_they_were(shared, name):
    path = shared / "hands/acpc" / name
    results, lines = list(replay(path)), path.read_text().splitlines()[4:]
    stated = [("ok", [*map(int, line.split(":")[4].split("|"))], ()) for line in lines[:-1]]
    assert [(result.status, result.payoffs, result.warnings) for result in results] == stated
    assert written(results[:150]).splitlines()[1:-1] == lines[:150]


def test_the_real_messages_hold_the_same_hands(shared):
    *told, cut_off = replay(shared / "hands/acpc/2p.nolimit.messages.log")
    logged = list(replay(shared / "hands/acpc/2p.nolimit.log"))[:76]
    assert [(one.status, one.fields["actions"]) for one in told] == [
        ("ok", one.fields["actions"]) for one in logged
    ]
    assert cut_off.status == "undetermined"


@pytest.mark.parametrize("seat", [None, 0])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_players": 6},
        {"num_players": 3, "stack": [300, 1000, 700]},
        {"variant": "limit", "num_players": 3},
    ],
    ids=str,
)
def test_we_and_pokerkit_read_back_what_we_write(settings, seat):
    rules = Rules(**settings)
    hands = [random_hand(rules, seed) for seed in range(15)]
    text = written(replayed(hand, seat=seat) for hand in hands)
    assert [(one.status, one.finishing_stacks) for one in replay_text(text)] == [
        ("ok", h.stacks) for h in hands
    ]
    game = pokerkit.NoLimitTexasHoldem((), True, 0, (10, 20), 20)
    if rules.variant == "limit":
        game = pokerkit.FixedLimitTexasHoldem((), True, 0, (10, 20), 20, 40)
    with warnings.catch_warnings(action="ignore"):
        theirs = pokerkit.HandHistory.from_acpc_protocol(game, rules.stacks, text, error_status=True)
        assert [list(history)[-1].stacks for history in theirs] == [hand.stacks for hand in hands]


def test_small_games_and_cents_come_back_too():
    results = [replayed(random_hand(Rules(variant=name), 3)) for name in ("kuhn", "leduc", "flop")]
    results += replay_text(
        "variant = 'NT'\nantes = [0, 0]\nblinds_or_straddles = [0.05, 0.10]\nmin_bet = 0.10\n"
        "starting_stacks = [10, 8.20]\nactions = ['d dh p1 ????', 'd dh p2 AsKd', 'p2 cbr 0.30', 'p1 f']"
    )
    again = list(replay_text(written(results)))
    assert [(one.variant, one.finishing_stacks) for one in again] == [
        (r.variant, r.finishing_stacks) for r in results
    ]


def test_a_name_cannot_forge_a_line():
    names = ["a\nSTATE:9:f:Ah8s|2h4c:50|-50:x|y", " 100%41\r\x85\u2028\x1b "]
    text = written([replayed(random_hand(Rules(), 0), players=names)])
    assert (len(text.splitlines()), text.replace("\n", "").isprintable()) == (3, True)
    assert [result.players for result in replay_text(text)] == [names]


@pytest.mark.parametrize(
    ("hand", "moves", "words"),
    [
        (Hand(), [], "needs a result"),
        (Hand(Rules(ante=1)), ["fold"], "has no ante"),
        (Hand(Rules(num_players=3, straddle=40)), ["fold", "fold"], "has no straddle"),
        (Hand(), ["call", "fold"], "where a check is free"),
        (Hand.from_street("river", 200, 900), ["check", "check"], "would go otherwise"),
        (
            Hand(Rules(showdown="choose"), hole=["2c7d", "AsAh"], board="3c8d9hJsKs"),
            ["all-in", "call", "muck"],
            "mucked winners",
        ),
    ],
)
def test_a_hand_that_the_acpc_cannot_hold_is_refused(hand, moves, words):
    for move in moves:
        hand.play(move)
    with pytest.raises(InputError, match=words):
        written([replayed(hand)])


def test_a_showdown_with_cards_that_nobody_saw_is_refused():
    hand = Hand(Rules(showdown="muck_losers"), hole=["2c7d", "AsAh"], board="3c8d9hJsKs")
    hand.play("all-in")
    hand.play("call")
    assert next(replay_text(written([replayed(hand)]))).payoffs == [1000, -1000]
    with pytest.raises(InputError, match="one is not known"):
        written([replayed(hand, seat=1)])
