import numpy as np
import pytest
from gymnasium import spaces

from holdem_env import Hand, InputError, Tables, Views
from holdem_env.agents import Network
from holdem_env.encoding import get_encoder
from holdem_env.evaluation import evaluate


class PotAndCards:
    name, version = "pot-and-cards", 1
    space = spaces.Box(0, 2000, (3,), np.float32)

    def encode(self, views):
        return np.column_stack([views.pot, views.hole])


def encoder_with(**attributes):
    return type("Odd", (PotAndCards,), attributes)()


def test_tables_use_it():
    tables = Tables(2, observation=PotAndCards())
    turn = tables.reset(seed=0)
    assert turn.observation.dtype == np.float32
    assert turn.observation.tolist() == [[30, *cards] for cards in tables.views().hole.tolist()]
    assert tables.step([1, 1]).observation[:, 0].tolist() == [40, 40]


def test_it_is_given_no_hidden_card():
    given = []
    Tables(
        4, observation=encoder_with(encode=lambda _, views: given.append(views) or np.zeros((4, 3)))
    ).reset()
    tables = given[0].seen.tables
    assert (tables["hole"] == -1).all()
    assert (tables["board"] == -1).all()
    assert not tables["seed"].any()


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ({"encode": lambda _, views: np.zeros((len(views), 4))}, r"shape \(1, 4\)"),
        ({"encode": lambda _, views: np.full((len(views), 3), np.nan)}, "the value nan"),
        ({"encode": lambda _, views: np.full((len(views), 3), -1)}, "the value -1"),
        ({"encode": lambda _, views: np.full((len(views), 3), "a")}, "the type"),
        ({"encode": lambda _, views: np.full((1, 3), 256), "space": spaces.Box(0, 9, (3,), np.int8)}, "256"),
        ({"space": spaces.Discrete(3)}, "must be a Box"),
        ({"name": "vector"}, "'vector'.*built in"),
        ({"version": "one"}, "version.*'one'"),
    ],
)
def test_an_encoder_that_does_not_fit(attributes, reason):
    with pytest.raises(InputError, match=reason):
        get_encoder(encoder_with(**attributes)).encode(Views.of(Hand()))


def test_what_is_no_encoder():
    with pytest.raises(InputError, match="Did you mean 'planes'"):
        get_encoder("plane")
    with pytest.raises(InputError, match="has no name, version, space, encode"):
        get_encoder(3)


def test_a_step_that_the_encoder_fails_changes_nothing():
    tables = Tables(2, observation=encoder_with(space=spaces.Box(0, 100, (3,), np.float32)))
    turn = tables.reset(seed=0)
    before = [tables.records.tobytes(), *(part.tobytes() for part in turn)]
    with pytest.raises(InputError, match="1020"):
        tables.step([0, 8])
    assert [tables.records.tobytes(), *(part.tobytes() for part in turn)] == before
    assert tables.step([1, 1]).observation[:, 0].tolist() == [40, 40]


def test_it_may_keep_a_name_that_was_built_in_later(tmp_path):
    encoder = encoder_with(name="compact")
    Network([(np.zeros((9, 3)), np.zeros(9))], observation=encoder).save(tmp_path / "mine.safetensors")
    result = evaluate(
        [tmp_path / "mine.safetensors", "random"], hands=60, observation=encoder, estimator="raw"
    )
    assert result.agents[0].decisions > 0
    assert Tables(1, **Tables(1, observation=encoder).game.settings()).observation_space.shape == (3,)
