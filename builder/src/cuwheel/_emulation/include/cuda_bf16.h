#pragma once

#include "cuwheel/small_float.h"

using __nv_bfloat16 = cuwheel_numbers::Small<7>;
using __nv_bfloat162 = cuwheel_numbers::Pair<7>;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

CUWHEEL_SMALL_FLOAT(__nv_bfloat16, __nv_bfloat162, bfloat16)
