/* This name is not allowed in C++. */
long standard_of_c(long class) { return class; }
