"""Compilers for the GPU."""
