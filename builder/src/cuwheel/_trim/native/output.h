// Writing what stays, each token on its own line and column.
#pragma once

#include <stdio.h>

#include "outline.h"

void write_kept(const Outline& outline, FILE* file);
