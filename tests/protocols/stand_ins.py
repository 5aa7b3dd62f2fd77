"""A dealer and a Slumbot that listen on loopback, and the hands for them."""

import contextlib
import http.server
import json
import re
import socket
import threading

import numpy as np

from holdem_env import Hand, Rules, Views
from holdem_env.encoding.views import seen_of
from holdem_env.protocols.acpc_dealing import Messages


def random_hand(rules, seed, button=None):
    """One that the ACPC allows: nobody folds where a check is free."""
    rng = np.random.default_rng(seed)
    hand = Hand(rules, rules.num_players - 1 if button is None else button, seed)
    while not hand.is_over:
        low, high, draw = hand.min_raise_to, hand.max_raise_to, rng.random()
        if high and draw < 0.3:
            hand.play(high if draw < 0.03 else min(low + int(rng.integers(hand.pot)), high))
        else:
            hand.play("fold" if hand.to_call and draw > 0.8 else "call")
    return hand


def states_of(messages, hand, seat):
    views = Views.of(hand, seat)
    table = seen_of(views).tables[0]
    return messages.catch_up(
        table, seat, views.hole[0].tolist(), table["moves"][: table["move_count"]].tolist()
    )


def match_states(hands, seat):
    messages = Messages(hands[0].rules)
    return [state for hand in hands for state in states_of(messages, hand, seat)]


@contextlib.contextmanager
def dealer(script, hangs_up=True):
    """Sends a script of lines or bytes, whatever the player replies. Gives its address and those replies."""
    heard = []

    def serve():
        with listener.accept()[0] as connection, contextlib.suppress(OSError):
            for line in script:
                connection.sendall(line if isinstance(line, bytes) else f"{line}\r\n".encode())
            if hangs_up:
                connection.shutdown(socket.SHUT_WR)
            heard.extend(connection.makefile("rb"))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", heard
        thread.join(30)


class Slumbot:
    """The service as its sample client sees it. Its own play depends on its cards.

    Args:
        tells: When its cards are in the last reply of a hand: "always", at a "showdown" or "never".
        faults: By the number of a request, a function of the handler that replies in place of the service.
            The request has had its effect by then.
    """

    def __init__(self, tells="always", faults=None, seed=0):
        self.tells, self.faults, self.rng = tells, faults or {}, np.random.default_rng(seed)
        self.requests, self.won, self.dealt, self.token = [], [], 0, None

    def reply(self, path, body):
        if body.get("token", self.token if path.endswith("new_hand") else None) != self.token:
            return {"error_msg": "Unknown token"}
        if path == "/slumbot/api/new_hand":
            self.position, self.action, self.dealt = self.dealt % 2, "", self.dealt + 1
            rules = Rules(stack=20_000, small_blind=50, big_blind=100)
            self.hand = Hand(rules, button=1, seed=int(self.rng.integers(2**32)))
        elif path != "/slumbot/api/act" or not self.play(body["incr"]):
            return {"error_msg": "Illegal action"}
        hand, own = self.hand, 1 - self.position
        while hand.actor == own:
            self.play(self.choose(hand.hole[own]))
        self.token = f"token-{len(self.requests)}"  # It may change at any time.
        reply = {"token": self.token, "action": self.action, "client_pos": self.position}
        reply |= {
            "hole_cards": re.findall("..", hand.hole[self.position]),
            "board": re.findall("..", hand.board),
        }
        if hand.is_over:
            self.won.append(hand.payoffs[self.position])
            reply["winnings"] = self.won[-1]
            if self.tells == "always" or (self.tells == "showdown" and hand.shown[own]):
                reply["bot_hole_cards"] = re.findall("..", hand.hole[own])
        return reply

    def choose(self, hole):
        hand, is_strong = self.hand, "A" in hole or "K" in hole or hole[0] == hole[2]
        if is_strong and hand.max_raise_to and self.rng.random() < 0.5:
            return f"b{min(hand.min_raise_to + 37, hand.max_raise_to)}"
        return "k" if not hand.to_call else "c" if is_strong or self.rng.random() < 0.5 else "f"

    def play(self, action):
        hand, streets = self.hand, ("preflop", "flop", "turn", "river")
        move = {"k": "check", "c": "call", "f": "fold"}.get(action, f"raise {action[1:]}")
        if not hand.is_legal(move) or (action in "cf" and not hand.to_call):
            return False
        before = streets.index(hand.street)
        hand.play(move)
        self.action += action + "/" * (streets.index(hand.street) - before)
        return True

    @contextlib.contextmanager
    def served(self):
        """Gives its address."""
        service = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                assert self.headers["Content-Type"] == "application/json"
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                fault = service.faults.get(len(service.requests))
                service.requests.append((self.path, body))
                self.reply = service.reply(self.path, body)
                with contextlib.suppress(OSError):
                    fault(self) if fault else self.send(json.dumps(self.reply))

            def send(self, text, status=200, **headers):
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(text)}).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()


def mutations(text, count, seed=0):
    """Copies of a text with a few characters replaced, dropped or repeated."""
    rng, pieces = (
        np.random.default_rng(seed),
        [*'fcrkb/|:-.0129AKsd? #=;\n"[]{},é\0', "", "9" * 30, "null", "r0"],
    )
    for _ in range(count):
        changed = text
        for _ in range(rng.integers(1, 4)):
            start = rng.integers(len(changed) + 1)
            end = start + rng.integers(3)
            piece = changed[start : end + 5] * 2 if rng.random() < 0.2 else pieces[rng.integers(len(pieces))]
            changed = changed[:start] + piece + changed[end:]
        yield changed
