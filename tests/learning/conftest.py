import pytest

from holdem_env.learning import load_recipe


@pytest.fixture
def tiny():
    """Makes a recipe whose updates take a few milliseconds, of 128 decisions each."""

    def make(algorithm="selfplay", learner=None, **changes):
        small = {"hidden": [16], "tables": 16, "steps": 8, "minibatch": 64}
        small |= {"critic_hidden": [16]} if algorithm == "selfplay" else {"pool_interval": 1, "pool_size": 3}
        defaults = {"decisions": 1024, "seed": 1, "evaluations": 0, "checkpoint_seconds": 0}
        if "minutes" in changes:
            del defaults["decisions"]
        return load_recipe(algorithm=algorithm, **{algorithm: small | (learner or {})}, **defaults | changes)

    return make
