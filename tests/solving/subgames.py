"""Subgames that several tests solve."""

from holdem_env import Subgame

RANGES = ["22+,A2s+,KTs+,AJo+", "22+,A2s+,K8s+,Q9s+,J9s+,T9s,98s,87s,76s,65s,ATo+,KJo+,QJo"]
RIVER = Subgame(board="KsTh7s4d2c", pot=200, stack=900, ranges=RANGES, bet_sizes=[1])
# Clubs and spades are alike on these boards, so some cards stand for others.
TURN = Subgame(
    board="Kd8d3h2h", pot=200, stack=300, ranges=["AA,KQs:0.5,76s", "AK,88,QJs:0.3"], bet_sizes=[0.5]
)
FLOP = Subgame(board="Kd8d3d", pot=200, stack=100, ranges=["AA,76s", "AKs,99"], bet_sizes=[])
