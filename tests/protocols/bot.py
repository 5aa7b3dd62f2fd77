"""A player of the ACPC protocol that shares no code with the package.

    bot.py STYLE [--log FOLDER] [--after HANDS] [--game FILE] HOST PORT

It keeps its own account of each hand, and quits if a message does not follow from the one before.
"""

import os
import re
import socket
import subprocess
import sys
import time


def due(betting):
    """The position that is to act, or None once the hand is over."""
    paid, folded, street, last, waiting = [*blinds], set(), 0, first[0] - 2, {*range(players)}

    def able():
        return {player for player in range(players) if player not in folded and paid[player] < stack}

    def following():
        return next(
            turn % players for turn in range(last + 1, last + 1 + players) if turn % players in able()
        )

    for action, amount in re.findall(r"([fcr/])(\d*)", betting):
        if action == "/":
            street += 1
            last, waiting = first[street] - 2, able() if len(able()) > 1 else set()
            continue
        last = following()
        if action == "f":
            folded.add(last)
        else:
            paid[last] = int(amount) if amount else max(paid)
        waiting = (able() if action == "r" else waiting) - {last}
    return following() if waiting and len(folded) < players - 1 else None


def move(betting, hole):
    if style == "pairs":  # As `pairs` in test_programs.py.
        return f"r{stack}" if hole[0] == hole[2] and f"r{stack}" not in betting else "c"
    if style == "min-raise":
        return "r" if "limit" in game else "r1"
    return {"fold": "f"}.get(style, "c")


def misbehave(state):
    if style == "die":
        os._exit(3)
    if style == "silent":
        time.sleep(600)
    return {"nonsense": "\x1b[2Jhello", "huge": "x" * 10**6, "other-state": "MATCHSTATE:0:7777::AsKs|:c"}.get(
        style, f"{state}:sing"
    )


if __name__ == "__main__":
    style, *options, host, port = sys.argv[1:]
    options = dict(zip(options[::2], options[1::2], strict=True))
    game = {"blind": "20 10", "stack": "1000", "firstPlayer": "2 1 1 1", "numRounds": "4"}
    if "--game" in options:
        with open(options["--game"]) as file:
            game = {name.strip(): value for name, _, value in (line.partition("=") for line in file)}
    blinds, first = ([*map(int, game[name].split())] for name in ("blind", "firstPlayer"))
    stack, players = int(game["stack"].split()[0]), len(blinds)
    log = os.devnull if "--log" not in options else os.path.join(options["--log"], f"{os.getpid()}.log")

    if (
        style == "stubborn"
    ):  # It outlives its connection, as do a child in its group and one that has left it.
        sleep = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        subprocess.Popen(sleep), subprocess.Popen(sleep, start_new_session=True)
    if style == "shy":
        time.sleep(600)
    print("chatter")
    with socket.create_connection((host, int(port))) as connection, open(log, "wb", buffering=0) as heard:
        connection.sendall(b"VERSION:2.0.0\r\n")
        hand, before = -1, None
        for line in connection.makefile("rb"):
            heard.write(line)
            state = line.decode().removesuffix("\r\n")
            _, position, number, betting, cards = state.split(":")
            if betting == "":
                hand += 1
                assert before is None or due(before) is None or "--resets" in options, state
            else:
                assert re.fullmatch(re.escape(before) + r"([fc]|r\d*)/*", betting), state
            assert int(number) == hand, state
            before = betting
            if due(betting) == int(position) or style == "eager":
                reply = f"{state}:{move(betting, cards.split('/')[0].split('|')[int(position)])}"
                reply = misbehave(state) if hand >= int(options.get("--after", 10**9)) else reply
                connection.sendall(f"# thinking\r\n{reply}\r\n".encode())
    if style == "stubborn":
        time.sleep(600)
