#include "tiny.h"

const char* backend() { return "cpu"; }
int scale(int x) { return FACTOR * x; }
