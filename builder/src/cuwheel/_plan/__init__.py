"""From an extension and a toolchain to tasks. Nothing is run here."""
