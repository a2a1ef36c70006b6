"""Kernels, with their structure."""
