#pragma once

#include "cuwheel/small_float.h"

using __half = cuwheel_numbers::Small<10>;
using __half2 = cuwheel_numbers::Pair<10>;
using half = __half;
using half2 = __half2;

CUWHEEL_SMALL_FLOAT(__half, __half2, half)
