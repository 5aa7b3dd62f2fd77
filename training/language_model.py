"""Evaluates a language model behind an OpenAI-compatible endpoint, such as one of vLLM or llama.cpp.

    python training/language_model.py --url URL --model NAME --hands 200 --journal calls.jsonl

URL is the address that `/chat/completions` is added to. If the endpoint needs a key, put it in the
environment variable that `--key-variable` names. Run the same command again to resume after a stop.
"""

import argparse
import json
import os
import sys
import time
import urllib.error
import urllib.request

from holdem_env import HoldemError, agents
from holdem_env.evaluation import Interrupted, evaluate

WAITS = (1, 4, 15, 60)  # seconds before each further try, while the endpoint is busy
BUSY = (408, 429, 500, 502, 503, 504)
TIMEOUT = 600  # seconds


def make(url, model, journal=None, concurrency=16, key_variable=None):
    """The agent. It takes no key itself, since an agent's arguments show in its name and in reports."""
    key = os.environ[key_variable].strip() if key_variable else None

    def ask(prompt):
        body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
        request = urllib.request.Request(
            f"{url.rstrip('/')}/chat/completions",
            json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        if key:
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        for wait in (*WAITS, None):
            try:
                with urllib.request.urlopen(request, timeout=TIMEOUT) as response:
                    return json.load(response)["choices"][0]["message"]["content"]
            except urllib.error.HTTPError as error:
                if error.code not in BUSY or wait is None:
                    said = error.read().decode(errors="replace")
                    said = said.replace(key, "[key]") if key else said
                    raise RuntimeError(f"the endpoint answered {error.code}: {said[:300]!r}") from None
            time.sleep(wait)

    return agents.from_text(ask, concurrency=concurrency, journal=journal, timeout=TIMEOUT, name=model)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--url", required=True, help="the endpoint, which usually ends in /v1")
    parser.add_argument("--model", required=True)
    parser.add_argument("--key-variable", help="the environment variable that holds the key")
    parser.add_argument("--opponent", default="tight-aggressive")
    parser.add_argument("--hands", type=int, default=200)
    parser.add_argument("--seed", type=int, help="by default the journal's, or a new one")
    parser.add_argument("--concurrency", type=int, default=16)
    parser.add_argument("--journal", help="keeps every reply, so that a run can resume")
    parser.add_argument("--record", help="adds every hand to this .phhs file")
    flags = parser.parse_args(arguments)
    if not flags.url.startswith(("http://", "https://")):
        parser.error("--url must begin with http:// or https://")
    if flags.key_variable and not os.environ.get(flags.key_variable):
        parser.error("--key-variable must name an environment variable that is set, and not the key itself")

    try:
        model = make(flags.url, flags.model, flags.journal, flags.concurrency, flags.key_variable)
        result = evaluate(
            [model, flags.opponent], hands=flags.hands, seed=flags.seed, record=flags.record, progress=True
        )
    except HoldemError as error:
        sys.exit(f"Error: {error}")
    except Interrupted:
        sys.exit("Stopped. With --journal, the same command resumes.")
    own = result.agents[0]
    print(f"Against {flags.opponent}: {own.bb_per_100:+.0f} ± {own.ci95:.0f} bb/100, with seed {result.seed}")
    print(
        f"{own.decisions:,} decisions in {result.hands:,} hands, of which {own.illegal_moves:,} were replaced"
    )
    print(f"{model.calls:,} calls, and {model.reused:,} replies from the journal")
    for warning in result.warnings:
        print(f"Warning: {warning}")


if __name__ == "__main__":
    main()
