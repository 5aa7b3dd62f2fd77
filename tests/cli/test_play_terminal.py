"""`holdem play` on a real pseudo-terminal of 80 by 24, read through a terminal emulator."""

import os
import re
import signal
import sys
import time
import tomllib

import pytest

termios = pytest.importorskip("termios", reason="pseudo-terminals need Unix")
pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")

PATIENCE = 300  # seconds; a first run compiles the engine
ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


class Terminal:
    def __init__(self, *arguments, **variables):
        environment = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "holdem_env", "play", "--seed", "2", "--pace", "0", *map(str, arguments)],
            env=environment | {"TERM": "xterm", "PYTHONUTF8": "1", **variables},
            dimensions=(24, 80),
            encoding="utf-8",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # As some launchers leave it.
        )
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.Stream(self.screen)
        self.output = ""
        self.colours, self.clock_readings = set(), set()

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_for(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline, f"no {pattern!r} in:\n{self.text}"
            try:
                chunk = self.process.read_nonblocking(65536, timeout=0.05)
            except pexpect.TIMEOUT:  # Nothing is half drawn.
                if re.search(pattern, self.text, re.DOTALL):
                    break
                continue
            self.output += chunk
            self.stream.feed(chunk)
            self.clock_readings |= set(re.findall(r"\[ ?([0-9]+) s\]", self.text))
        self.colours |= {cell.fg for row in self.screen.buffer.values() for cell in row.values()}
        assert all(line[79] == " " for line in self.screen.display), self.text
        return self.text

    def type(self, line, then):
        self.process.send(line + "\r")
        return self.wait_for(then)

    def finish(self):
        """Checks that the terminal is as it was, and gives the exit status and what is left on show."""
        self.process.expect(pexpect.EOF, timeout=PATIENCE)
        self.output += self.process.before
        modes = termios.tcgetattr(self.process.child_fd)[3]
        assert modes & termios.ECHO
        assert modes & termios.ICANON
        assert self.output.count(ENTER_SCREEN) == self.output.count(LEAVE_SCREEN) == 1
        assert self.output.rfind("\x1b[?25h") > self.output.rfind("\x1b[?25l")  # The cursor shows.
        self.process.close()
        return self.process.exitstatus, self.output.split(LEAVE_SCREEN)[1]


@pytest.fixture
def terminal():
    opened = []
    yield lambda *arguments, **variables: opened.append(Terminal(*arguments, **variables)) or opened[-1]
    for each in opened:
        each.process.close(force=True)


def test_a_match_with_a_time_out_a_slip_a_muck_and_a_cash_out(terminal, tmp_path):
    game = terminal("always-call", "--clock", 5, "--save", tmp_path / "hands.phhs")
    game.wait_for(r"call 10 .*Your move")
    game.process.send("raise 50")  # Never entered, so never bet.
    game.wait_for(r"Your move \[ . s\] > raise 50")
    game.wait_for(r"You fold \(out of time\).*Enter deals the next hand; or cash out >$")
    assert len(game.clock_readings) >= 3

    game.type("", then=r"Hand 2.*check  \|  raise to 40 up to 990.*Your move")
    game.type("rasie 600", then="Did you mean raise.*Your move")
    game.type("Raise to 60", then="Flop: .*Your move")
    game.type("check", then="Turn: .*Your move")
    game.type("pot", then="You bet 120.*River: .*Your move")
    game.type("check", then="show your cards.*Your move")
    game.type("muck", then="Pot: 360 to always-call.*Enter deals")
    game.process.send("cash out\r")

    status, summary = game.finish()
    assert status == 0
    assert "You cashed out 810 chips after 2 hands." in summary
    assert "The clock made 1 move for you." in summary
    first, second = tomllib.loads((tmp_path / "hands.phhs").read_text()).values()
    assert (first["actions"][-1], second["actions"][-1]) == ("p2 f", "p1 sm")
    assert len(game.colours) > 2


def test_ten_players_fit_without_colour_and_ctrl_c_keeps_the_hands(terminal, tmp_path):
    flags = ["--num-players", 10, "--stack", 10**12, "--clock", "off", "--save", tmp_path / "hands.phhs"]
    game = terminal("always-call", *flags, "--name", "\x1b[31m[b]<i>", NO_COLOR="1")
    for text in (game.wait_for("Your move >"), game.type("r 1", then="the least is 40.*Your move >")):
        assert text.startswith("Pre-flop")
        assert r"> \x1b[31m[b]<i>" in text
        assert all(f"always-call {seat}  " in text for seat in range(1, 10))
        assert "raise to 40 up to 1,000,000,000,000 (all in)" in text
    game.type("rules", then="^No-limit Texas Hold'em.*Enter to go back")
    game.type("fold", then="^Showdown.*Pot: .* with .*Enter deals")
    game.type("", then="Hand 2.*Your move >")
    game.process.sendintr()

    status, summary = game.finish()
    assert status == 130
    assert "Saved 1 hand" in summary
    assert "Traceback" not in summary
    assert len(tomllib.loads((tmp_path / "hands.phhs").read_text())) == 1
    assert game.colours == {"default"}


@pytest.mark.parametrize(("how", "expected"), [("sendeof", 0), ("kill", 130)])
def test_the_end_of_input_or_a_kill_restores_the_terminal(terminal, how, expected):
    game = terminal("always-call")
    game.wait_for("Your move")
    game.process.sendeof() if how == "sendeof" else game.process.kill(15)
    status, summary = game.finish()
    assert status == expected
    assert "You left after 0 hands." in summary


def test_nothing_is_drawn_while_no_clock_runs(terminal):
    game = terminal("always-call", "--clock", "off")
    game.wait_for("Your move >")
    game.process.expect(pexpect.TIMEOUT, timeout=0.5)  # Lets the last drawing through.
    with pytest.raises(pexpect.TIMEOUT):
        game.process.read_nonblocking(1, timeout=1)
