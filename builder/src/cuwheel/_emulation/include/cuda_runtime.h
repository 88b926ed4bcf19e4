// CUDA for the host compiler. Everything in the namespace cuwheel is private.
#pragma once
#pragma GCC system_header  // The project's warnings are not for these headers.

#ifndef __cplusplus
#error "The CUDA emulation is C++. Compile this file as C++, or test CUWHEEL_EMULATED."
#endif

// nvcc includes these unasked.
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cuwheel/atomics.h"
#include "cuwheel/device.h"
#include "cuwheel/intrinsics.h"
#include "cuwheel/launch.h"
#include "cuwheel/memory_3d.h"
#include "cuwheel/memory_pools.h"
#include "cuwheel/qualifiers.h"
#include "cuwheel/streams.h"
#include "cuwheel/synchronise.h"
