"""Formulas as trees of our own, and their values."""
