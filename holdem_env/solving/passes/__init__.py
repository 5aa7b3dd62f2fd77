"""The kernels of a pass, which works out one player's value for each holding at each line and board.

A value is counterfactual: chips, times the opponent's chance of being there. A strategy is a weight for each
move and holding. Its positive part gives the probabilities, so regrets, averages and probabilities all serve.
"""
