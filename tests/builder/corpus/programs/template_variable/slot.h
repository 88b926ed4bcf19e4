#pragma once

template <class T>
__device__ T slot;
