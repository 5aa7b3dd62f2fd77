"""Starts an outside program, waits on loopback for it to connect, and makes sure that it ends."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from holdem_env.protocols.peers import PeerError

_LOOPBACK = "127.0.0.1"
_GRACE = 3.0  # seconds, for a program to save its work once the match is over
_STANDARD_ERROR = 2
# It leads the program's process group, and ends the group when its input closes. That happens however this
# process ends, even by SIGKILL.
_WATCHDOG = "import os, signal; os.read(0, 1); os.killpg(0, signal.SIGKILL)"


class Program:
    """One run of a command. Whoever makes it must pass it to `stop_programs`, even if `start` fails."""

    def __init__(self) -> None:
        self._owner = os.getpid()
        self._process: subprocess.Popen[bytes] | None = None
        self._watchdog: subprocess.Popen[bytes] | None = None
        self._connection: socket.socket | None = None
        self._children: list[psutil.Process] = []
        self._held = contextlib.ExitStack()

    @property
    def is_ours(self) -> bool:
        """False in a fork, which must leave its parent's programs alone."""
        return self._owner == os.getpid()

    def start(self, command: Sequence[str], game: str, timeout: float) -> socket.socket:
        """Returns the program's connection.

        In `command`, "{host}" and "{port}" stand for our address, and "{game}" for a file that holds `game`.
        """
        with socket.create_server((_LOOPBACK, 0)) as listener:
            places = {"{host}": _LOOPBACK, "{port}": str(listener.getsockname()[1])}
            if any("{game}" in word for word in command):
                places["{game}"] = self._write(game)
            for place, value in places.items():
                command = [word.replace(place, value) for word in command]
            process = self._launch(command)
            listener.settimeout(0.02)
            deadline = time.monotonic() + timeout
            while time.monotonic() < deadline:
                has_ended = process.poll() is not None
                with contextlib.suppress(TimeoutError):
                    self._connection = self._held.enter_context(listener.accept()[0])
                    return self._connection
                if has_ended:
                    raise PeerError(f"It {self.fate()} before it connected.")
        raise PeerError(
            f"It did not connect within {timeout:g} seconds. Check that the command gives it {{host}} and "
            "{port} as it expects them. If it is only slow to start, give a longer timeout."
        )

    def _write(self, game: str) -> str:
        handle, name = tempfile.mkstemp(suffix=".game")
        self._held.callback(Path(name).unlink, missing_ok=True)
        with open(handle, "w", encoding="ascii", newline="") as file:
            file.write(game)
        return name

    def _launch(self, command: Sequence[str]) -> subprocess.Popen[bytes]:
        if os.name == "posix":
            watchdog = [sys.executable, "-I", "-S", "-c", _WATCHDOG]
            self._watchdog = subprocess.Popen(watchdog, stdin=subprocess.PIPE, process_group=0)
            self._held.enter_context(self._watchdog)
        group = self._watchdog.pid if self._watchdog else None
        try:
            # Our standard output is for results.
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=_STANDARD_ERROR, process_group=group
            )
        except OSError as error:
            raise PeerError(f"It cannot be started: {error.strerror}: {command[0]!r}.") from None
        return self._process

    def fate(self) -> str:
        """Why the program's connection has closed, in words that follow "It"."""
        match self._wait(1.0):
            case None:
                return "closed its connection"
            case status if status < 0:
                return f"was killed by signal {-status}"
            case status:
                return f"ended with exit status {status}"

    def _wait(self, seconds: float) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._process.wait(max(seconds, 0)) if self._process else None
        return None

    def _hang_up(self) -> None:
        # A child that has left the group can be found only while its parent lives.
        if self._process and self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                self._children = psutil.Process(self._process.pid).children(recursive=True)
        if self._connection:
            with contextlib.suppress(OSError):
                self._connection.shutdown(socket.SHUT_WR)

    def _kill(self) -> None:
        with self._held:
            if self._watchdog:
                with contextlib.suppress(OSError):
                    os.killpg(self._watchdog.pid, signal.SIGKILL)
            for child in self._children:
                with contextlib.suppress(psutil.Error):
                    child.kill()
            if self._process:
                self._process.kill()
                self._process.wait()


def stop_programs(programs: list[Program], politely: bool = True) -> None:
    """Ends programs with their children, and empties the list.

    With `politely` they have a moment to end by themselves, as they do when a dealer closes the connection.
    """
    ending, programs[:] = [program for program in programs if program.is_ours], []
    with contextlib.ExitStack() as stack:  # A second Ctrl-C cuts the wait short, and skips no kill.
        for program in ending:
            stack.callback(program._kill)
        for program in ending:
            program._hang_up()
        deadline = time.monotonic() + _GRACE * politely
        for program in ending:
            program._wait(deadline - time.monotonic())
