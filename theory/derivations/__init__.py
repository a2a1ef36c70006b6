"""The steps from a kernel, a network or a statistic to its formulas. The checker replays them."""
