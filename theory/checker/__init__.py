"""The small checker that alone grants a proof. It uses the standard library and python-flint, never SymPy."""
