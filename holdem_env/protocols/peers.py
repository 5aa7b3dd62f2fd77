"""A peer at the other end of a socket, which may say anything, say nothing or die."""

import socket
import time
from typing import Any

from holdem_env.history.formats.acpc.states import LONGEST_LINE
from holdem_env.support.errors import AgentError, quote, real_number

ACPC_TIMEOUT = 60.0  # seconds
_MORE_TO_COME = getattr(socket, "MSG_MORE", 0)


class PeerError(AgentError):
    """A dealer, a service or an outside program sent something that cannot be used, nothing, or died.

    Attributes:
        result: That of the hands that had been finished, or None if they are too few.
    """

    result: Any = None


class Peer:
    """Exchanges the lines of the ACPC protocol. `who` names the other side, as in "The dealer"."""

    def __init__(self, connection: socket.socket, who: str, timeout: float) -> None:
        connection.settimeout(timeout)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each move would take 40 ms.
        self._connection, self._who, self._timeout = connection, who, timeout
        self._received = b""
        self._owes_ack = True  # Nothing has been sent since the last read. What is sent carries the ACK.

    def send(self, *lines: str, may_wait: bool = False) -> None:
        """If the peer has gone, the next `receive` says so, after any lines that it sent before.

        With `may_wait` the system may keep the lines for 0.2 s, so that they go with the next ones.
        """
        try:
            self._connection.sendall("\r\n".join([*lines, ""]).encode(), _MORE_TO_COME if may_wait else 0)
            self._owes_ack = False
        except TimeoutError:
            raise self._late("read nothing") from None
        except OSError:
            pass

    def receive(self) -> str | None:
        """The next line that is not blank or a comment, or None if the peer has closed the connection."""
        deadline = time.monotonic() + self._timeout
        while True:
            line, has_ended, rest = self._received.partition(b"\n")
            if len(line) > LONGEST_LINE:
                raise PeerError(
                    f"{self._who} sent a line of over {LONGEST_LINE:,} bytes: {quote(line[:30])} and so on."
                )
            if has_ended:
                self._received, line = rest, line.strip()
                if line and line[0] not in b"#;":
                    return line.decode(errors="backslashreplace")
            elif more := self._read(deadline):
                self._received += more
            elif line.strip():
                raise PeerError(f"{self._who} closed the connection within a line: {quote(line)}.")
            else:
                return None

    def _read(self, deadline: float) -> bytes:
        try:
            if time.monotonic() > deadline:  # It sends comments, or a byte now and then.
                raise TimeoutError
            # A peer without TCP_NODELAY holds a write back for our ACK.
            if self._owes_ack and hasattr(socket, "TCP_QUICKACK"):
                self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            self._owes_ack = True
            return self._connection.recv(LONGEST_LINE)
        except TimeoutError:
            raise self._late("sent no message") from None
        except OSError:
            return b""

    def _late(self, fault: str) -> PeerError:
        return PeerError(
            f"{self._who} {fault} for {self._timeout:g} seconds. If it is only slow, give a longer timeout."
        )


def checked_timeout(timeout: float | None, default: float) -> float:
    """The seconds that a user allows a peer."""
    return default if timeout is None else real_number("timeout", timeout, 0.001, 10**6)
