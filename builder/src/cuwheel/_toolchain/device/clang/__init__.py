"""clang as the device compiler, for Windows: Linux's nvcc knows only Linux's sizes."""
