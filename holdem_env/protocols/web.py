"""Posts JSON to one address. `http.client` follows no redirect and knows no proxy, so it reaches no other."""

import contextlib
import http.client
import json
import socket
import ssl
import threading
import urllib.parse
from typing import Any

from holdem_env.protocols.peers import PeerError
from holdem_env.support.errors import InputError, quote

_LONGEST_REPLY = 2**16  # bytes
_CONNECTIONS: dict[str, type[http.client.HTTPConnection]] = {
    "http": http.client.HTTPConnection,
    "https": http.client.HTTPSConnection,
}
_BUSY = (408, 429)  # With those from 500 up, they may pass.


class NotSentError(PeerError):
    """There was no connection, so the request has had no effect."""


class NoReplyError(PeerError):
    """The request may have had its effect, but no reply says so."""


class Service:
    """The web service at a user's `url`. `who` names it in messages."""

    def __init__(self, url: str, who: str, timeout: float) -> None:
        try:
            parts = urllib.parse.urlsplit(url)
            kind = _CONNECTIONS[parts.scheme]
            if not parts.hostname or "@" in parts.netloc or parts.query or parts.fragment:
                raise ValueError
            self._connection = kind(parts.hostname, parts.port or kind.default_port, timeout=timeout)
        except (ValueError, KeyError, TypeError, AttributeError, http.client.InvalidURL):
            raise InputError(
                f"The address of {who} must look like https://HOST or http://HOST:PORT/PATH, with no user "
                f"name or query, not {quote(url)}."
            ) from None
        self.path = urllib.parse.quote(parts.path.rstrip("/"), safe="/%")
        self._who, self._timeout = f"{who} at {parts.netloc}", timeout

    def post(self, path: str, body: dict[str, Any]) -> bytes:
        """Makes one request, and returns the body of its reply."""
        # Each has a new connection. If a kept one had gone stale, nobody could tell whether it arrived.
        with contextlib.closing(self._connection):
            try:
                self._connection.connect()
            except (ssl.SSLCertVerificationError, UnicodeError) as error:
                raise PeerError(f"Cannot connect to {self._who}: {error}.") from None
            except OSError as error:
                raise NotSentError(f"Cannot reach {self._who}: {error.strerror or error}.") from None
            status, reply = self._exchange(path, json.dumps(body).encode())
        if len(reply) > _LONGEST_REPLY:
            raise PeerError(f"{self._who} sent a reply of over {_LONGEST_REPLY:,} bytes.")
        if 300 <= status < 400:
            raise PeerError(
                f"{self._who} answered with a redirect (status {status}), and none is followed. Give the "
                "address itself, with https:// if it needs that."
            )
        if status != 200:
            kind = NoReplyError if status >= 500 or status in _BUSY else PeerError
            text = reply.decode(errors="replace")
            raise kind(f"{self._who} answered {path} with status {status}: {quote(text)}.")
        return reply

    def _exchange(self, path: str, body: bytes) -> tuple[int, bytes]:
        # A socket's own timeout starts again with every byte.
        is_late = threading.Event()
        alarm = threading.Timer(self._timeout, _cut_off, [self._connection.sock, is_late])
        try:
            alarm.start()
            self._connection.request("POST", path, body, {"Content-Type": "application/json"})
            with self._connection.getresponse() as response:
                reply = response.read(_LONGEST_REPLY + 1)
                if is_late.is_set() or (response.length and len(reply) <= _LONGEST_REPLY):
                    raise http.client.IncompleteRead(reply)
                return response.status, reply
        except (OSError, ValueError, http.client.HTTPException) as error:
            if is_late.is_set() or isinstance(error, TimeoutError):
                raise NoReplyError(f"{self._who} did not reply within {self._timeout:g} seconds.") from None
            if isinstance(error, OSError | http.client.IncompleteRead):
                raise NoReplyError(f"{self._who} closed the connection before it had replied.") from None
            raise PeerError(f"{self._who} sent nonsense in place of HTTP: {quote(str(error))}.") from None
        finally:
            alarm.cancel()


def _cut_off(connection: socket.socket, is_late: threading.Event) -> None:
    is_late.set()
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
