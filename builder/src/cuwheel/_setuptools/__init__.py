"""The only layer that imports setuptools."""
