"""What goes into a wheel: audited binaries, the build record and the loader."""
