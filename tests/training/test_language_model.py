import http.server
import json
import threading

import pytest

from tests.training.scripts import load

KEY = "sk-stand-in-key"


class StandIn(http.server.BaseHTTPRequestHandler):
    """An endpoint that is busy once, and repeats a wrong key as real ones do."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, body["model"], body["messages"][-1]["content"]))
        status, answer = 200, {"choices": [{"message": {"content": "<think>Fold?</think>I go **all-in**."}}]}
        if self.headers["Authorization"] != f"Bearer {KEY}":
            status, answer = 401, {"error": f"Wrong key: {self.headers['Authorization']}"}
        elif len(self.server.requests) == 1:
            status = 429
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests = []
        server.flags = ["--url", f"http://127.0.0.1:{server.server_port}/v1", "--model", "small"]
        server.flags += ["--key-variable", "MY_KEY", "--journal", "calls.jsonl", "--concurrency", "4"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_it_plays_resumes_and_stores_no_key(endpoint, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("MY_KEY", KEY)
    flags = [*endpoint.flags, "--hands", "60", "--opponent", "always-fold", "--record", "hands.phhs"]
    for counts in "30 calls, and 0 replies", "0 calls, and 30 replies":
        load("language_model").main(flags)
        printed = capsys.readouterr().out
        assert "Against always-fold: +75 ± 0 bb/100" in printed
        assert f"\n{counts}" in printed
    assert len(endpoint.requests) == 31
    assert {request[:2] for request in endpoint.requests} == {("/v1/chat/completions", "small")}
    assert [KEY in file.read_text() for file in tmp_path.iterdir()] == [False, False]


def test_a_wrong_key_is_reported_and_not_shown(endpoint, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-wrong")
    with pytest.raises(SystemExit, match=r"answered 401.*Bearer \[key\]"):
        load("language_model").main(endpoint.flags)


def test_there_is_no_default_address(capsys):
    with pytest.raises(SystemExit):
        load("language_model").main(["--model", "small"])
    assert "required: --url" in capsys.readouterr().err
