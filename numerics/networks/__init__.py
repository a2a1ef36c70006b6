"""Finite networks, their tangent kernels and their training."""
