#include "corpus.h"

int doubled_price();

__managed__ int stock = 10;

__global__ void restock() { stock += 1; }

extern "C" void run() {
  restock<<<1, 1>>>();
  finish();
  const int price = doubled_price();
  printf("%d %d\n", stock, price);
}
