"""Devices, random numbers and memory."""
