#include "tiny.h"

extern "C" const char* demo_backend() { return backend(); }
extern "C" int demo_scale(int x) { return scale(x); }
