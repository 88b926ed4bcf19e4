// This module as a file and as loaded: its sections, symbols and segments.
#pragma once

#include <cxxabi.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace cuwheel::check {

struct Range {
  uintptr_t start = 0;
  size_t bytes = 0;

  uintptr_t end() const { return start + bytes; }
  bool holds(uintptr_t address) const { return address - start < bytes; }
};

struct Symbol : Range {
  std::string_view name;

  std::string demangled() const {
    char* text = abi::__cxa_demangle(name.data(), nullptr, nullptr, nullptr);
    const std::string result(text && name.substr(0, 2) == "_Z" ? text : name);
    free(text);
    return result;
  }
};

class Image {
 public:
  uintptr_t base = 0;

  Image() {
    const dl_phdr_info loaded = find_self();
    base = loaded.dlpi_addr;
    segments_.assign(loaded.dlpi_phdr, loaded.dlpi_phdr + loaded.dlpi_phnum);
    const int file = open(*loaded.dlpi_name ? loaded.dlpi_name : "/proc/self/exe", O_RDONLY);
    if (file < 0) return;
    struct stat status = {};
    fstat(file, &status);
    void* mapped = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapped != MAP_FAILED) file_ = static_cast<const char*>(mapped);
    close(file);
  }

  // Empty if there is none that can be read.
  std::string_view section(std::string_view name) const {
    if (!file_) return {};
    const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(file_);
    const auto* all = reinterpret_cast<const ElfW(Shdr)*>(file_ + header.e_shoff);
    for (const auto* each = all; each < all + header.e_shnum; ++each) {
      if (name == file_ + all[header.e_shstrndx].sh_offset + each->sh_name &&
          !(each->sh_flags & SHF_COMPRESSED)) {
        return {file_ + each->sh_offset, each->sh_size};
      }
    }
    return {};
  }

  Symbol symbol_at(uintptr_t address) const {
    const std::string_view table = section(".symtab");
    const auto* all = reinterpret_cast<const ElfW(Sym)*>(table.data());
    for (const auto* each = all; each < all + table.size() / sizeof *all; ++each) {
      const Range range{base + each->st_value, each->st_size};
      if (range.holds(address) && ELF64_ST_TYPE(each->st_info) != STT_TLS) {
        return {range, section(".strtab").data() + each->st_name};
      }
    }
    return {};
  }

  // The part around `address` that is constant or, with `writable`, that is not. Or else nothing.
  Range part_at(uintptr_t address, bool writable) const {
    for (const auto& segment : segments_) {
      const Range range{base + segment.p_vaddr, segment.p_memsz};
      const bool is_mapped = segment.p_type == PT_LOAD || segment.p_type == PT_GNU_RELRO;
      if (is_mapped && range.holds(address) && bool(segment.p_flags & PF_W) == writable) {
        return range;
      }
    }
    return {};
  }

  // The calling thread's thread_local variables.
  Range thread_locals() const {
    for (const auto& segment : segments_) {
      if (segment.p_type == PT_TLS) return {uintptr_t(find_self().dlpi_tls_data), segment.p_memsz};
    }
    return {};
  }

 private:
  static dl_phdr_info find_self() {
    dl_phdr_info found = {};
    dl_iterate_phdr(
        [](dl_phdr_info* module, size_t, void* out) {
          for (int i = 0; i < module->dlpi_phnum; ++i) {
            const auto& segment = module->dlpi_phdr[i];
            const Range range{module->dlpi_addr + segment.p_vaddr, segment.p_memsz};
            if (segment.p_type == PT_LOAD && range.holds(uintptr_t(&find_self))) {
              *static_cast<dl_phdr_info*>(out) = *module;
              return 1;
            }
          }
          return 0;
        },
        &found);
    return found;
  }

  const char* file_ = nullptr;
  std::vector<ElfW(Phdr)> segments_;
};

// Like all of the checker's state it is never destroyed, because destructors may launch kernels.
inline const Image& image() {
  static const Image& only = *new Image;
  return only;
}

}  // namespace cuwheel::check
