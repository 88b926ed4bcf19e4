"""Readers of ELF files and fat binaries, and which code runs on which GPU."""
