"""The environments: `Tables`, PettingZoo's AEC and Parallel, and Gymnasium's single and vector."""

from holdem_env.support.moved import keep_old_names

keep_old_names(__name__)
