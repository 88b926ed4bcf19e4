#pragma once

// Each of these has another size on Linux.
struct Bits {
  char low : 2;
  int high : 3;
};
struct Mixed {
  wchar_t letter;
  long number;
  Bits bits;
  double real;
};
#define SIZES {sizeof(long), sizeof(wchar_t), sizeof(Bits), sizeof(Mixed), sizeof(long double)}
