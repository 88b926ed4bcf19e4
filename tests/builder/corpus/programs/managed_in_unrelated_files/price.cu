#include "corpus.h"

static __managed__ int price;

__global__ void double_price() { price *= 2; }

int doubled_price() {
  price = 20;
  double_price<<<1, 1>>>();
  finish();
  return price;
}
