#include "corpus.h"
#include "scale.h"

void set_scale(int value) { CHECK(cudaMemcpyToSymbol(scale, &value, sizeof value)); }
