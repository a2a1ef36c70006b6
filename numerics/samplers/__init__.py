"""One batch of trials of each random quantity that a claim measures."""
