#pragma once

inline __device__ int next_ticket() {
  static int tickets = 0;
  return ++tickets;
}
