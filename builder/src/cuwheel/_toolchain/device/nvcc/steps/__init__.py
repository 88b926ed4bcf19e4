"""The tasks in which nvcc, or its programs, compile and link."""
