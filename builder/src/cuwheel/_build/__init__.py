"""The other stages, in order."""
