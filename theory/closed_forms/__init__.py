"""A kernel's checked general term, in SymPy's expressions."""
