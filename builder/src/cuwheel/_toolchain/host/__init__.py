"""Compilers for the processor."""
