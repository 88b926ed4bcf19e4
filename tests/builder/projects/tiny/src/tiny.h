#pragma once

#ifndef FACTOR
#define FACTOR 2
#endif

#ifndef TEXT
#define TEXT "plain"
#endif

const char* backend();
// FACTOR * x, or minus a CUDA error.
int scale(int x);
