// CUB. Each of its other headers gives all of this one.
//
// NVIDIA's own is written in PTX, so it cannot serve. What the public classes are built from is in
// cub::detail, not in the hidden namespace, since a project's types may hold them.
#pragma once
#pragma GCC system_header

#define CUB_VERSION 200001
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 0
#define CUB_SUBMINOR_VERSION 1

// CUB 3 brings these, whose operators have replaced its own.
#if __has_include(<cuda/functional>)
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/limits>
#endif

#include "../cuwheel/cub/allocator.h"
#include "../cuwheel/cub/device_histogram.h"
#include "../cuwheel/cub/device_reduce.h"
#include "../cuwheel/cub/device_scan.h"
#include "../cuwheel/cub/device_select.h"
#include "../cuwheel/cub/device_sort.h"
#include "../cuwheel/cub/device_transform.h"
#include "../cuwheel/cub/exchange.h"
#include "../cuwheel/cub/histogram.h"
#include "../cuwheel/cub/iterators.h"
#include "../cuwheel/cub/load_store.h"
#include "../cuwheel/cub/neighbours.h"
#include "../cuwheel/cub/reduce.h"
#include "../cuwheel/cub/scan.h"
#include "../cuwheel/cub/sort.h"
