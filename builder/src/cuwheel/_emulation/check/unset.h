// Telling whether memory has been set. regions.h has the idea.
#pragma once

#include "order.h"

namespace cuwheel::check {

inline bool has_record_of_write(const Region& region, uintptr_t address, Record since) {
  for (const unsigned unit : {4, 2, 1}) {
    if (region.cells(unit).write[address / unit] >= since) return true;
  }
  return false;
}

// All of it must be, because a struct's padding never is set. Any byte has the pattern's value by
// chance now and then, so host code must have left the rest of its word alone too.
inline bool is_unset(const Region& region, Range range, Record since) {
  if (!region.starts_unset) return false;
  const uintptr_t end = std::min((range.end() + 3) & -4, region.end());
  for (uintptr_t at = range.start & -4; at < end; ++at) {
    if (range.holds(at) && !looks_unset(at)) return false;
    const bool is_written = has_record_of_write(region, at, since);
    if (range.holds(at) ? is_written : !is_written && !looks_unset(at)) return false;
  }
  return true;
}

// Whether the thread has just read the preceding bytes for the same copy of a struct.
inline bool may_be_padding(const Region& region, uintptr_t address, Record own) {
  const Place* place = Place::numbered[place_of(own)];
  if (!place || address == region.start) return false;
  for (const unsigned unit : {4, 2, 1}) {
    const Cells cells = region.cells(unit);
    for (const Cell* plane : {cells.first, cells.last}) {
      const Record record = plane[(address - 1) / unit];
      const Place* other = Place::numbered[place_of(record)];
      if (other && record >= Timeline::get().start() && place->is_other_piece_of(*other)) {
        return true;
      }
    }
  }
  return false;
}

// The host has copied to `to`. Only where that looks unset is there anything to note.
inline void note_copy(Range to, uintptr_t from) {
  const Locked lock;
  const Region *target = Regions::get().holding(to.start), *source = Regions::get().holding(from);
  if (!target || !target->starts_unset || to.end() > target->end()) return;
  const auto note = [&](uintptr_t at) {
    const uintptr_t origin = from + (at - to.start);
    if (!source || !source->holds(origin) || !is_unset(*source, {origin, 1}, kLongAgo)) {
      return target->cells(1).write[at] = kLongAgo;
    }
    for (const unsigned unit : {4, 2, 1}) {
      if (Cell& cell = target->cells(unit).write[at / unit]; cell) cell = 0;
    }
  };
  for (uintptr_t at = to.start; at < to.end();) {
    const bool is_word = at % 4 == 0 && to.end() - at >= 4;
    if (is_word && *reinterpret_cast<const uint32_t*>(at) != kUnset) {
      at += 4;
    } else {
      for (const uintptr_t end = at + (is_word ? 4 : 1); at < end; ++at) note(at);
    }
  }
}

}  // namespace cuwheel::check
