import collections
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from holdem_env import AgentError, Hand, Rules, agents
from holdem_env.agents import CALL, Agent, choose_move
from holdem_env.agents.styles import TightAggressive
from holdem_env.evaluation import evaluate
from holdem_env.wrappers import TimedAgent
from tests.envs.interfaces import finished_hands, moves

TOWERS = Path(__file__).parents[1] / "samples" / "policy-towers-v1.safetensors"


class Rememberer(Agent):
    """Keys its memory by `table_id`, as the manual says, and counts the turns that read back other cards."""

    stateful = forgets_each_hand = True

    def __init__(self):
        self.memory, self.recalled, self.wrong, self.deals = {}, 0, 0, collections.defaultdict(list)

    def policy(self, views):
        for key, is_new, hole in zip(
            views.table_id.tolist(), views.new_episode, views.hole.tolist(), strict=True
        ):
            if is_new:
                self.memory[key] = hole
        for key, is_new, hole in zip(
            views.table_id.tolist(), views.new_episode, views.hole.tolist(), strict=True
        ):
            self.recalled += not is_new
            self.wrong += self.memory[key] != hole
            if views.street[0] == 3:
                self.deals[tuple(views.board[views.table_id == key][0])].append(key)
        return np.full(len(views), CALL), None


def play_environment(agent, tables):
    envs = gymnasium.make_vec("Holdem-v0", tables, opponents=agent, num_players=6, autoreset_mode="SameStep")
    envs.reset(seed=0)
    for _ in range(30):
        envs.step(np.ones(tables, int))


def play_hands(agent):
    for seed in range(10):
        hand = Hand(Rules(num_players=6), seed=seed)
        while not hand.is_over:
            hand.play(choose_move(agent, hand))


@pytest.mark.parametrize(
    "play",
    [
        lambda agent: evaluate(["always-call", agent], num_players=6, hands=180, estimator="raw"),
        lambda agent: evaluate([agent, agent], hands=120, estimator="raw"),
        lambda agent: play_environment(agent, 1),
        lambda agent: play_environment(agent, 8),
        lambda agent: play_environment([agent, TimedAgent(agent), "always-call", agent, agent], 8),
        play_hands,
    ],
)
def test_each_seat_of_an_agent_has_a_memory_of_its_own(play):
    agent = Rememberer()
    play(agent)
    assert agent.recalled > 50
    assert agent.wrong == 0


def test_table_ids_do_not_tell_which_tables_are_duplicates():
    agent = Rememberer()
    evaluate(["always-call", agent], hands=400, seed=0, estimator="raw")
    gaps = [abs(one - other) for one, other in agent.deals.values()]
    assert len(gaps) == 200
    assert len(set(gaps)) > 100


class Asked(Agent):
    def __init__(self, agent):
        self.agent = agents.load(agent)

    def policy(self, views):
        return self.agent.policy(views)


@pytest.mark.parametrize(
    ("name", "players"), [("tight-aggressive", 3), ("heads-up-v1", 2), ("six-max-v1", 6)]
)
def test_a_built_in_opponent_plays_one_table_as_it_does_when_asked(name, players):
    played = []
    for opponent in (name, Asked(name)):
        env = gymnasium.make("Holdem-v0", opponents=opponent, num_players=players, showdown="choose")
        hands = finished_hands(env)
        env.reset(seed=0)
        while len(hands) < 100:
            if env.step(1)[2]:
                env.reset()
        played.append([moves(hand) for hand in hands])
    assert played[0] == played[1]


@pytest.mark.parametrize(("name", "players"), [("heads-up-v1", 2), ("six-max-v1", 6), (TOWERS, 2)])
def test_a_network_plays_many_tables_as_it_does_when_asked(name, players):
    settings = dict(variant=agents.load(name).variant, num_players=players, showdown="choose")
    envs = [gymnasium.make_vec("Holdem-v0", 64, opponents=each, **settings) for each in (name, Asked(name))]
    rng, (info, _) = np.random.default_rng(0), [env.reset(seed=0)[1] for env in envs]
    for _ in range(40):
        masks = info["action_mask"]
        actions = np.where(rng.random(64) < 0.7, 1, (rng.random(masks.shape) + masks).argmax(axis=1))
        (one, rewards, *_, info), (other, other_rewards, *_) = (env.step(actions) for env in envs)
        assert (one == other).all()
        assert (rewards == other_rewards).all()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_network_that_overflows_is_named():
    network = agents.Network([(np.full((9, 320), 3e38), np.zeros(9))], name="huge")
    with pytest.raises(AgentError, match="'huge' gave the probabilities"):
        gymnasium.make_vec("Holdem-v0", 64, opponents=network).reset(seed=0)


def test_a_subclass_of_a_built_in_opponent_keeps_its_own_policy():
    class Shover(TightAggressive):
        def policy(self, views):
            return views.max_raise_to, None

    env = gymnasium.make("Holdem-v0", opponents=Shover())
    env.reset(options={"button": 1, "hole": [None, "7c2d"]})
    assert moves(env.unwrapped.hand) == ["raise 1000"]
