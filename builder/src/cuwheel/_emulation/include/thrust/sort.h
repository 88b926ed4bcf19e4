// With Thrust's CUDA system it brings these too, and projects count on that.
#pragma once
#pragma GCC system_header

#include_next <thrust/sort.h>

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/sequence.h>
#include <thrust/transform_reduce.h>
