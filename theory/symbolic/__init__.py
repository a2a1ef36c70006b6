"""Between terms and SymPy, which the public functions speak."""
