"""A kernel's eigenvalues, and tables of them."""
