"""Cutting unused header text out of a preprocessed source. native/ is the program for that."""
