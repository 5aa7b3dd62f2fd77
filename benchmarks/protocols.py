"""Hands a second over the ACPC protocol, on loopback and both ways, against a program in another process."""

import socket
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial

from benchmarks.harness import Row
from holdem_env import Rules, agents
from holdem_env.evaluation import evaluate, play_acpc

RULES = Rules(stack=20_000, small_blind=50, big_blind=100)
WANTED = "the 1,000 that are wanted"

# It calls everything, and takes next to no time. Position 1 starts the first round, and 0 the others.
PLAYER = """
import socket, sys
connection = socket.create_connection((sys.argv[1], int(sys.argv[2])))
connection.sendall(b"VERSION:2.0.0\\r\\n")
for line in connection.makefile("rb"):
    _, position, _, betting, cards = line.split(b":")
    _, slash, latest = betting.rpartition(b"/")
    is_over = betting[-1:] == b"f" or len(cards.partition(b"/")[0].strip()) == len("AsAh|KdKc")
    if not is_over and (latest.count(b"c") + latest.count(b"r") + (not slash)) % 2 == int(position):
        connection.sendall(line[:-2] + b":c\\r\\n")
"""
# It sends one hand over and over, in which always-call has a turn in each of the four rounds.
DEALER = """
import socket, sys
connection, _ = socket.socket(fileno=int(sys.argv[1])).accept()
connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
lines, board = connection.makefile("rb"), ["", "/2c7d9h", "/2c7d9h/Js", "/2c7d9h/Js/3s"]
states = ["", "c", "cc/", "cc/c", "cc/cc/", "cc/cc/c", "cc/cc/cc/", "cc/cc/cc/c", "cc/cc/cc/cc"]
lines.readline()
for number in range(int(sys.argv[2])):
    for index, betting in enumerate(states):
        cards = "AsAh|" + "KdKc" * (index == 8) + board[betting.count("/")]
        connection.sendall(f"MATCHSTATE:0:{number}:{betting}:{cards}\\r\\n".encode())
        if index in (1, 2, 4, 6):
            lines.readline()
"""


def dealing(tables: int, hands: int) -> None:
    program = agents.from_acpc([sys.executable, "-S", "-c", PLAYER], tables=tables)
    evaluate(["tight-aggressive", program], hands=hands, rules=RULES, seed=0)


def playing(hands: int) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-S", "-c", DEALER, str(listener.fileno()), str(hands)]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]):
            play_acpc("always-call", f"127.0.0.1:{listener.getsockname()[1]}", RULES, seed=0)


def speed(match: Callable[[int], None], hands: int) -> float:
    """The median of five matches. Starting and ending the other program are counted."""
    match(100)
    return hands / statistics.median(timeit.repeat(partial(match, hands), "gc.enable()", number=1, repeat=5))


def measure() -> list[Row]:
    rows = [
        ("always-call at an ACPC dealer", speed(playing, 5000), 1.0),
        ("tight-aggressive against an ACPC program, at 16 tables", speed(partial(dealing, 16), 10_000), 1.0),
        ("The same with the default of one table for each seat", speed(partial(dealing, 1), 2000), None),
    ]
    return [Row(what, WANTED, "hands/s", ours, 1000, at_least=target) for what, ours, target in rows]
