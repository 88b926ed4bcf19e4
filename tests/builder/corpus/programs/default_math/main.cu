#include "rounding.h"

extern "C" void run() { print_rounding(); }
