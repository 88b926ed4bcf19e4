"""Compiling, loading and launching the user's own kernels."""
