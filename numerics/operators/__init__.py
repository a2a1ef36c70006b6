"""Kernel matrices, their products and their eigenpairs."""
