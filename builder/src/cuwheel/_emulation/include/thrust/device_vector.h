// With Thrust's CUDA system it brings these too, and projects count on that.
#pragma once
#pragma GCC system_header

#include_next <thrust/device_vector.h>

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/swap.h>
