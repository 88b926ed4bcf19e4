// Runs the named bug, or all the `twins`, or the `suspicious` code. Prints the status.
#include <initializer_list>

#include "planted_addresses.cuh"
#include "planted_nothing.cuh"
#include "planted_races.cuh"

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) {
    const bool twins = !strcmp(words[i], "twins");
    for (const Case* each = Case::last; each; each = each->earlier) {
      if (twins || !strcmp(words[i], each->name)) each->run[!twins]();
    }
    if (!strcmp(words[i], "suspicious")) run_suspicious();
  }
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
