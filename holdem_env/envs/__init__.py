"""The environments: `Tables`, PettingZoo's AEC and Parallel, and Gymnasium's single and vector."""
