"""GCC and Clang, and the linkers that they call."""
