#pragma once

inline __constant__ int scale = 1;
