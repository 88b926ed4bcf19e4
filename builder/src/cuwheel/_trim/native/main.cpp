// trim device|host INPUT OUTPUT VARIABLES [LIBRARY_FOLDER...]
//
// Cuts the libraries' declarations that a preprocessed C++ or CUDA source cannot reach. It reads
// names, not types, so it keeps every overload of a name that is mentioned, and whatever it does
// not understand.
//
// A device pass lists its variables in the file VARIABLES, and a host pass keeps those. nvcc's stub
// registers them all, though the host's text may declare them as plain constants.

#include <stdio.h>
#include <string.h>

#include "output.h"
#include "reach.h"

namespace {

// With null characters after it.
std::vector<char> read_file(const char* path, uint32_t& size) {
  FILE* file = fopen(path, "rb");
  const long length = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
  if (length < 0 || length > INT32_MAX) give_up("an input cannot be read");
  size = static_cast<uint32_t>(length);
  std::vector<char> data(size + 4);
  rewind(file);
  if (fread(data.data(), 1, size, file) != size) give_up("a read failed");
  fclose(file);
  return data;
}

FILE* create(const char* path) {
  FILE* file = fopen(path, "wb");
  if (!file) give_up("an output cannot be written");
  return file;
}

void finish(FILE* file) {
  if (ferror(file) || fclose(file)) give_up("a write failed");
}

void exchange_variables(Outline& outline, bool for_device, const char* path) {
  uint32_t size = 0;
  const std::vector<char> listed = for_device ? std::vector<char>() : read_file(path, size);
  FILE* list = for_device ? create(path) : nullptr;
  for (Unit& unit : outline.units) {
    if (unit.kind != Unit::kVariable || unit.is_member) continue;
    const Text::Spelling name = outline.text.spelling(outline.text[unit.name.last]);
    const Text::Spelling space = outline.text.spelling(outline.namespaces.name(unit.home));
    char entry[256];
    snprintf(entry, sizeof entry, " %.*s::%.*s\n", static_cast<int>(space.size), space.begin,
             static_cast<int>(name.size), name.begin);
    if (list && unit.is_device) fputs(entry, list);
    unit.is_registered = size && strstr(listed.data(), entry);
  }
  if (list) finish(list);
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 5) give_up("usage: trim device|host INPUT OUTPUT VARIABLES [LIBRARY_FOLDER...]");
  const bool for_device = !strcmp(arguments[1], "device");
  uint32_t size = 0;
  const std::vector<char> data = read_file(arguments[2], size);
  const Text text(data.data(), size, {arguments + 5, arguments + count});
  Outline outline(text);
  exchange_variables(outline, for_device, arguments[4]);
  mark_reached(outline, for_device);
  FILE* output = create(arguments[3]);
  write_kept(outline, output);
  finish(output);
}
