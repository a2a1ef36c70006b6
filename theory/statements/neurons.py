"""Quantities about the random neurons of a two-layer network."""

from theory.terms.term import Name, Notion

MOST_ORDER = 16  # of an arc-cosine kernel

# A neuron's output weight, and its input weights in the plane of the inputs, each scaled to variance 1.
a, w1, w2 = map(Name, ("a", "w_1", "w_2"))

# (name, term): the mean over a standard normal variable.
GAUSSIAN = Notion("gaussian mean", "E_#1 &2", r"\mathbb{E}_{#1}\, &2", binds=True)
# 1 where its argument is positive, and 0 elsewhere.
GATE = Notion("gate", "H(#1)", r"H\left(#1\right)")
