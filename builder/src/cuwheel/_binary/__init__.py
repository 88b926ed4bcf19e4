"""Readers of ELF files, Windows' DLLs and fat binaries, and which code runs on which GPU."""
