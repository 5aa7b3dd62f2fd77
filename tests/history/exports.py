"""Made-up exports of poker sites, with what each player wins in them."""

import re
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "samples" / "site-hands.txt"
TEXT = SAMPLE.read_text("utf-8")
HANDS = SIDE_POT, THREE_BOARDS, TOURNAMENT, CAPPED, LIMIT = re.split(r"\n\n+", TEXT)
RUN_OUT = "*** FLOP *** [2c 7d 9h]; *** TURN *** [2c 7d 9h] [Js]; *** RIVER *** [2c 7d 9h Js] [3s]"
BLINDS = "A: posts small blind 1; B: posts big blind 2"


def export(lines, total, stacks="A 100, B 100, C 100", button=3, site="PokerStars", stakes="1/2"):
    """A hand's text. `lines` have semicolons between them, and a bar where the cards are dealt."""
    seats = [f"Seat {n}: {seat.replace(' ', ' (')} in chips)" for n, seat in enumerate(stacks.split(", "), 1)]
    return "\n".join(
        [
            f"{site} Hand #1: Hold'em No Limit ({stakes}) - 2024/01/02 3:04:05 ET",
            f"Table 'T' 6-max Seat #{button} is the button",
            *(seat for seat in seats if "- (" not in seat),
            *lines.replace(" | ", "; *** HOLE CARDS ***; ").split("; "),
            f"*** SUMMARY ***\nTotal pot {total}\nSeat 9: the end\n",
        ]
    )


def button_straddle(moves):
    end = "Uncalled bet (6) returned to D; D collected 11 from pot"
    lines = f"{BLINDS}; D: posts straddle 4 | {moves}; {end}"
    return export(lines, "11 | Rake 0", "A 100, B 100, C 100, D 100", button=4)


def cash_drop(words, parts):
    end = "Uncalled bet (1) returned to B; B collected 11 from pot"
    return export(f"{BLINDS} | {words} 10; C: folds; A: folds; {end}", f"12 | {parts}", site="Some Club")


SHOWDOWN = f"{RUN_OUT}; A: shows [As Ah]; B: shows [Kd Kc]"
CASES = {
    "no small blind": (
        export("A: posts big blind 2 | B: folds; C: folds; A collected 2 from pot", "2 | Rake 0"),
        [0, 0, 0],
    ),
    "a newcomer's post in the small blind's seat": (
        export(
            "A: posts big blind 2; B: posts big blind 2 | C: folds; A: folds; B collected 4 from pot",
            "4 | Rake 0\nSeat 2: B (big blind) collected (4)",
        ),
        [-2, 2, 0],
    ),
    "a post to enter": (
        export(
            f"{BLINDS}; D: posts big blind 2 | C: folds; D: raises 4 to 6; A: folds; B: folds; "
            "Uncalled bet (4) returned to D; D collected 5 from pot",
            "5 | Rake 0",
            "A 100, B 100, C 100, D 100",
            button=4,
        ),
        [-1, -2, 0, 3],
    ),
    "straddles that restate the total": (
        export(
            f"{BLINDS}; C: straddle 4; B: straddle 8 | C: folds; A: folds; Uncalled bet (4) returned to B; "
            "B collected 9 from pot",
            "9 | Rake 0",
            site="Poker",
        ),
        [-1, 5, -4],
    ),
    "a straddle called a big blind, at a site that copies the layout": (
        export(
            f"{BLINDS}; C: posts big blind 4 | A: raises 10 to 10; B: folds; C: folds; "
            "A collected 16 from pot",
            "16 | Rake 0",
            site="Some Club",
        ),
        [6, -2, -4],
    ),
    "a straddle on the button, after which A is first": (
        button_straddle("A: folds; B: folds; C: calls 4; D: raises 6 to 10; C: folds"),
        [-1, -2, -4, 7],
    ),
    "a straddle on the button, after which C is first": (
        button_straddle("C: calls 4; D: raises 6 to 10; A: folds; B: folds; C: folds"),
        [-1, -2, -4, 7],
    ),
    "a missed blind": (
        export(
            f"{BLINDS}; C: posts missed blind 1; C: posts big blind 2 | C: checks; A: folds; B: folds; "
            "C collected 6 from pot",
            "6",
            site="Poker",
        ),
        [-1, -2, 3],
    ),
    "a big-blind ante, which is dead": (
        export(
            f"B: posts the ante 2; {BLINDS} and is all-in | C: folds; A: calls 1; {SHOWDOWN}; "
            "A collected 6 from pot",
            "6 | Rake 0",
            "A 100, B 4, C 100",
        ),
        [4, -4, 0],
    ),
    "a short big blind, called in full": (
        export(
            "A: posts small blind 5; B: posts big blind 7 and is all-in | C: calls 10; A: folds; "
            f"Uncalled bet (3) returned to C; {RUN_OUT}; B: shows [As Ah]; C: shows [Kd Kc]; "
            "B collected 19 from pot",
            "19 | Rake 0",
            "A 100, B 7, C 100",
            stakes="5/10",
        ),
        [-5, 12, -7],
    ),
    "a short big blind, called for what it is": (
        export(
            "A: posts small blind 5; B: posts big blind 7 and is all-in | C: calls 7; A: calls 2; "
            "*** FLOP *** [2c 7d 9h]; A: bets 10; C: folds; Uncalled bet (10) returned to A; "
            f"{SHOWDOWN.partition('; ')[2]}; A collected 21 from pot",
            "21 | Rake 0",
            "A 100, B 7, C 100",
            stakes="5/10",
        ),
        [14, -7, -7],
    ),
    "a big blind who is all-in for the ante": (
        export(
            "A: posts the ante 1; B: posts the ante 1 and is all-in; C: posts the ante 1; "
            "A: posts small blind 1 | C: raises 3 to 4; A: folds; Uncalled bet (3) returned to C; "
            f"{RUN_OUT}; B: shows [As Ah]; C: shows [Kd Kc]; C collected 2 from side pot; "
            "B collected 3 from main pot",
            "5 | Rake 0",
            "A 100, B 1, C 100",
        ),
        [-2, 2, 0],
    ),
    "a short ante heads-up, whose excess comes back as a side pot": (
        export(
            "A: posts the ante 5; B: posts the ante 2 and is all-in; A: posts small blind 10 | "
            f"Uncalled bet (10) returned to A; {RUN_OUT}; A: shows [Kd Kc]; B: shows [As Ah]; "
            "A collected 3 from side pot; B collected 4 from main pot",
            "7 | Rake 0",
            "A 100, B 2",
            button=1,
            stakes="10/20",
        ),
        [-2, 2],
    ),
    "heads-up with a dead button": (
        export(
            f"{BLINDS} | A: calls 1; B: checks; *** FLOP *** [2c 7d 9h]; A: bets 2; B: folds; "
            "Uncalled bet (2) returned to A; A collected 4 from pot",
            "4 | Rake 0",
            "A 100, B 100",
        ),
        [2, -2],
    ),
    "no line for the uncalled bet, and none for the rake": (
        export(f"{BLINDS} | C: raises 8 to 10; A: folds; B: folds; C collected 4.75 from pot", "5"),
        [-1, -2, 2.75],
    ),
    "an odd chip that goes to the later seat": (
        export(
            f"{BLINDS} | C: raises 98 to 100 and is all-in; A: folds; B: calls 98 and is all-in; {RUN_OUT}; "
            "B: shows [As Kh]; C: shows [Ad Kc]; B collected 100 from pot; C collected 101 from pot",
            "201 | Rake 0",
        ),
        [-1, 0, 1],
    ),
    "GGPoker's cash-outs and insurance": (
        export(
            f"{BLINDS} | C: folds; A: raises 98 to 100 and is all-in; B: calls 98 and is all-in; "
            f"A: Chooses to EV Cashout; {SHOWDOWN}; A: Pays Cashout Risk (30); B: Receives Cashout (25); "
            "A: pay premium of all-in insurance (4); A collected 194 from pot",
            "200 | Rake 5 | Jackpot 1",
            site="Poker",
        ),
        [60, -75, 0],
    ),
    "a bet that mucks if it is called": (
        export(
            f"{BLINDS} | C: folds; A: calls 1; B: checks; {RUN_OUT.replace(';', '; A: checks; B: checks;')}; "
            "A: Bet & Muck 2; B: calls 2; A: Bet & Muck folds; B: shows [Kd Kc]; B collected 8 from pot",
            "8 | Rake 0",
        ),
        [-4, 4, 0],
    ),
    "a walk in which all of the blind is handed back": (
        export(
            f"{BLINDS} | C: folds; A: folds; Uncalled bet (2) returned to B; B collected 1 from pot; "
            "A: Table deposit 5",
            "1 | Rake 0",
        ),
        [-1, 1, 0],
    ),
    "a pot that is split in five-cent chips": (
        export(
            "A: posts small blind 0.25; B: posts big blind 0.50 | C: raises 0.50 to 1 and is all-in; "
            f"A: folds; B: calls 0.50; {RUN_OUT}; B: shows [As Kh]; C: shows [Ad Kc]; "
            "B collected 1.10 from pot; C collected 1.05 from pot",
            "2.25 | Rake 0.10",
            "A 100, B 100, C 1",
            stakes="0.25/0.50",
        ),
        [-0.25, 0.10, 0.05],
    ),
    "a seat out of the hand that the summary says has folded": (
        export(
            f"{BLINDS}; D: didn't post big blind; C: declines straddle | C has reconnected; "
            "C activated time-bank (30 seconds); C: folds; A: folds; Uncalled bet (1) returned to B; "
            "B collected 2 from pot",
            "2 | Rake 0\nSeat 4: D folded before Flop (didn't bet)",
            "A 100, B 100, C 100, D 77",
        ).replace("(77 in chips)", "(77 in chips) out of hand"),
        [-1, 1, 0],
    ),
    "an all-in raise with no total, after a dead small blind": (
        export(
            f"{BLINDS}; C: posts small blind (dead) 1 | C: calls 2; A: raises 8 to 10; "
            f"B: raises 48 and is all-in; C: raises 17 and is all-in; A: calls 40; {SHOWDOWN}; "
            "C shows [Qs Qh] for Pair [Qs Qh Js 9h 7d]; A collected 62 from side-pot 1; "
            "A collected 58 from pot",
            "120 | Rake 0",
            "A 100, B 50, C 20",
            site="Some Club",
        ),
        [70, -50, -20],
    ),
    "a cash drop called STP added:": (cash_drop("STP added:", "Main pot 2 | STP 10 | Rake 1"), [-1, 10, 0]),
    "a cash drop called SPLASH dropped": (cash_drop("SPLASH dropped", "Rake 1"), [-1, 10, 0]),
    "mucked hands that only the summary shows": (
        export(
            f"{BLINDS} | C: folds; A: raises 98 to 100 and is all-in; B: calls 98 and is all-in; {RUN_OUT}; "
            "A: mucks hand; B: mucks hand; A collected 200 from pot",
            "200 | Rake 0\nSeat 1: A showed [As Ah]\nSeat 2: B showed [Kd Kc]",
            site="Some Club",
        ),
        [100, -100, 0],
    ),
    "a bomb pot": (
        export(
            "*** BOMB POT ***; A: posts bomb pot 5; B: posts the ante 5; C: posts the ante 5 | "
            "*** FLOP *** [2c 7d 9h]; A: bets 9; B: folds; C: folds; Uncalled bet (9) returned to A; "
            "A collected 15 from pot",
            "15 | Rake 0",
        ),
        [10, -5, -5],
    ),
}
