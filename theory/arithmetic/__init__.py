"""Kernels run in balls, boxes and series."""
