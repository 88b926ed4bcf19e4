// The order of search results, shared by host and device code.
//
// A candidate is one integer: its score above its id, arranged so that smaller is better. Plain
// comparison then gives "best first, ties by lower id", and no two candidates are equal.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/runtime/host_device.h"

namespace ck {

// What a backend computes. Cosine is `dot` on rows of length 1.
enum class Score { dot, squared_l2 };

using Key = std::uint64_t;

constexpr Key kNoKey = ~Key{0};  // Worse than every candidate.
constexpr std::uint64_t kMaxRows = 0xffffffffu;
constexpr std::uint32_t kSignBit = 0x80000000u;

CK_HOST_DEVICE inline Key make_key(Score kind, float score, std::uint32_t id) {
  // Arithmetic with +0 turns -0 into +0, so that the two tie.
  const float cost = kind == Score::dot ? 0.0f - score : 0.0f + score;
  std::uint32_t bits;
  memcpy(&bits, &cost, sizeof bits);
  bits = (bits & kSignBit) ? ~bits : bits | kSignBit;
  return Key{bits} << 32 | id;
}

CK_HOST_DEVICE inline std::uint32_t key_id(Key key) { return static_cast<std::uint32_t>(key); }

CK_HOST_DEVICE inline float key_score(Score kind, Key key) {
  auto bits = static_cast<std::uint32_t>(key >> 32);
  bits = (bits & kSignBit) ? bits ^ kSignBit : ~bits;
  float cost;
  memcpy(&cost, &bits, sizeof cost);
  return kind == Score::dot ? 0.0f - cost : cost;
}

// Turns the key that `id` holds into a score and an id. Padding is id -1 with the worst score.
CK_HOST_DEVICE inline void decode_key(Score kind, float& score, std::int64_t& id) {
  const auto key = static_cast<Key>(id);
  score = key != kNoKey ? key_score(kind, key) : kind == Score::dot ? -INFINITY : INFINITY;
  if (key != kNoKey) id = key_id(key);
}

}  // namespace ck
