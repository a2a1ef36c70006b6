"""Decide a statement: find the prover that takes it, or a counterexample."""
