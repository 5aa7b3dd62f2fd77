"""Plays each kind of environment in the same way, so that one test can cover them all."""

import gymnasium
import numpy as np

import holdem_env
from holdem_env.agents import Agent

KINDS = ("aec", "parallel", "single", "vector", "sb3")
SINGLE_SEAT = KINDS[2:]


class Scripted(Agent):
    """Answers each view with `move(views, i)`."""

    def __init__(self, move):
        self.move = move

    def policy(self, views):
        return np.array([self.move(views, i) for i in range(len(views))]), None


def make(kind, opponents="always-call", **settings):
    if kind == "aec":
        return holdem_env.env(**settings)
    if kind == "parallel":
        return holdem_env.parallel_env(**settings)
    if kind == "single":
        return gymnasium.make("holdem_env:Holdem-v0", opponents=opponents, **settings)
    if kind == "vector":
        return gymnasium.make_vec("holdem_env:Holdem-v0", 1, opponents=opponents, **settings)
    return holdem_env.wrappers.sb3.HoldemVecEnv(1, opponents, **settings)


class Player:
    """Steps whichever seat is due. `total` is the reward of seat 0, and `info` its latest info."""

    def __init__(self, kind, env, seed=0, options=None):
        self.kind, self.env, self.total, self.done = kind, env, 0.0, False
        if kind == "sb3":
            env.seed(seed)
            env.set_options(options)
            self.observation, self.info = env.reset()[0], env.reset_infos[0]
        elif kind == "aec":
            env.reset(seed=seed, options=options)
            self.observation, self.info = env.observe("player_0")["observation"], env.infos["player_0"]
        else:
            self._look(*env.reset(seed=seed, options=options))

    def _look(self, observation, info):
        if self.kind == "parallel":
            self.due = next((agent for agent in info if info[agent]["due"]), None)
            self.observation, self.info = observation["player_0"]["observation"], info["player_0"]
        elif self.kind == "vector":
            self.observation, self.info = observation[0], {key: rows[0] for key, rows in info.items()}
        else:
            self.observation, self.info = observation, info

    def step(self, action):
        env, batch = self.env, None if action is None else np.array([action])
        if self.kind == "aec":
            env.step(action)
            self.observation, self.info = env.observe("player_0")["observation"], env.infos["player_0"]
            ends = (by_agent["player_0"] for by_agent in (env.rewards, env.terminations, env.truncations))
        elif self.kind == "sb3":
            observations, rewards, dones, (self.info,) = env.step(batch)
            self.observation = self.info.get("terminal_observation", observations[0])
            cut_off = self.info["TimeLimit.truncated"]
            ends = rewards[0], dones[0] and not cut_off, cut_off
        else:
            given = (
                {self.due: action} if self.kind == "parallel" else batch if self.kind == "vector" else action
            )
            observation, *ends, info = env.step(given)
            self._look(observation, info)
            if self.kind != "single":
                ends = [part["player_0" if self.kind == "parallel" else 0] for part in ends]
        reward, self.terminated, self.truncated = ends
        self.total += float(reward)
        self.done = bool(self.terminated or self.truncated)
        return self

    def finish(self, action=1):
        while not self.done:
            self.step(action)
        return self


def finished_hands(env):
    hands = []
    env.unwrapped.on_hand_over(hands.append)
    return hands


def moves(hand):
    return [str(move) for move in hand.history]
