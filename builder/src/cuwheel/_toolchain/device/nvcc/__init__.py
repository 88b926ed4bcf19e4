"""NVIDIA's compiler and the toolkit around it."""
