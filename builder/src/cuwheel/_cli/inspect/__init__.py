"""`cuwheel inspect`."""
