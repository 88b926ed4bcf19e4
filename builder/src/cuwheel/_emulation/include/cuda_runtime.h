// CUDA for the host compiler. Everything in the namespace cuwheel is private.
#pragma once
#pragma GCC system_header  // The project's warnings are not for these headers.

// Other headers test these to learn what has been declared.
#define __HOST_DEFINES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __DEVICE_TYPES_H__
#define __TEXTURE_TYPES_H__
#define __SURFACE_TYPES_H__

// nvcc includes these unasked.
#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cuwheel/constants.h"
#include "cuwheel/error_codes.h"
#include "cuwheel/qualifiers.h"
#include "cuwheel/textures/types.h"
#include "cuwheel/vectors.h"
#include "library_types.h"

#ifndef __cplusplus
#include "cuwheel/c_interface.h"
// A call of any other function must not compile.
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#elif __cplusplus >= 201703L

#define __DRIVER_TYPES_H__
#define __DRIVER_FUNCTIONS_H__
#define __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_H__
#define __CHANNEL_DESCRIPTOR_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__

#include "cuwheel/atomics.h"
#include "cuwheel/device.h"
#include "cuwheel/graphs/capture.h"
#include "cuwheel/graphs/edges.h"
#include "cuwheel/intrinsics.h"
#include "cuwheel/managed.h"
#include "cuwheel/memory_3d.h"
#include "cuwheel/occupancy.h"
#include "cuwheel/ptx/mbarrier.h"
#include "cuwheel/ptx/products.h"
#include "cuwheel/synchronise.h"
#include "cuwheel/textures/copies.h"
#include "cuwheel/textures/fetches.h"
#include "cuwheel/textures/surfaces.h"

#else
#error "The CUDA emulation requires C++17. Raise -std for this file, or test CUWHEEL_EMULATED."
#endif
