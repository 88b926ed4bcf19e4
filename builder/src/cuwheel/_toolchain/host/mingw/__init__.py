"""clang and mingw-w64, which build for Windows on Linux."""
