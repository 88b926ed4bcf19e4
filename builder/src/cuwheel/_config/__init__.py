"""Settings, architectures and extensions, as checked, plain data."""
