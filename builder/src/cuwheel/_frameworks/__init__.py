"""What PyTorch and JAX require of a build. Neither is imported until a project asks for it."""
