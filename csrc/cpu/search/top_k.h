#pragma once

#include <algorithm>
#include <vector>

#include "core/search/vector_store.h"

namespace ck::cpu {

// The k smallest keys of a stream. Keys that beat the threshold pile up and are cut back to k now
// and then, which takes constant time a key in any order of arrival; a heap would take log k.
class TopK {
 public:
  TopK(Score kind, size_t k) : kind_(kind), k_(k) {}

  // The scores of the rows from `first_id` on. `mask` is null, or indexed by id.
  void offer(const float* scores, size_t first_id, size_t count, const std::uint8_t* mask) {
    constexpr size_t kRun = 32;
    const float sign = kind_ == Score::dot ? -1 : 1;
    for (size_t begin = 0; begin < count; begin += kRun) {
      // Soon most runs hold nothing good, and a loop that vectorises can tell.
      const size_t end = std::min(count, begin + kRun);
      const float threshold = threshold_ == kNoKey ? INFINITY : sign * key_score(kind_, threshold_);
      int good = 0;
      for (size_t i = begin; i < end; ++i) good += sign * scores[i] <= threshold;
      for (size_t i = begin; good && i < end; ++i) {
        const auto id = static_cast<std::uint32_t>(first_id + i);
        if (sign * scores[i] <= threshold && (!mask || mask[id]))
          offer(make_key(kind_, scores[i], id));
      }
    }
  }

  // Merges into the k sorted keys at `best`. Nothing may be offered afterwards.
  void merge_into(Key* best) {
    if (keys_.size() > k_) cut();
    std::sort(keys_.begin(), keys_.end());
    const auto middle = keys_.insert(keys_.end(), best, best + k_);
    std::inplace_merge(keys_.begin(), middle, keys_.end());
    std::copy_n(keys_.begin(), k_, best);
  }

 private:
  static constexpr size_t kSlack = 16;

  void offer(Key key) {
    if (key >= threshold_) return;
    keys_.push_back(key);
    if (keys_.size() >= 2 * k_ + kSlack) cut();
  }

  void cut() {
    std::nth_element(keys_.begin(), keys_.begin() + (k_ - 1), keys_.end());
    keys_.resize(k_);
    threshold_ = keys_.back();
  }

  Score kind_;
  size_t k_;
  Key threshold_ = kNoKey;
  std::vector<Key> keys_;
};

}  // namespace ck::cpu
