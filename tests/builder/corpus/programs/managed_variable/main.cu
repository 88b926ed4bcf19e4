#include "corpus.h"

extern __managed__ int balance;
void triple_balance();

__global__ void deposit(int amount) { balance += amount; }

extern "C" void run() {
  balance += 1;
  triple_balance();
  deposit<<<1, 1>>>(100);
  finish();
  printf("%d\n", balance);
}
