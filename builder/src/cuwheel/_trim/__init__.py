"""Cutting unused header text out of a preprocessed source. The program that does it is in native/."""
