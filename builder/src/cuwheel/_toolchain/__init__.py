"""Finding the compilers, and spelling their flags."""
