"""PyTorch: its installed release, and the commands that its own builder works out."""
