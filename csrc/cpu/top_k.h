#pragma once

#include <algorithm>
#include <vector>

#include "core/vector_store.h"

namespace ck::cpu {

// The k smallest keys of a stream. Keys that beat the bar pile up and are cut back to k now and
// then, which takes constant time a key in any order of arrival; a heap would take log k.
class TopK {
 public:
  explicit TopK(size_t k) : k_(k) {}

  void offer(Key key) {
    if (key >= bar_) return;
    keys_.push_back(key);
    if (keys_.size() >= 2 * k_ + kSlack) cut();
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

  void cut() {
    std::nth_element(keys_.begin(), keys_.begin() + (k_ - 1), keys_.end());
    keys_.resize(k_);
    bar_ = keys_.back();
  }

  size_t k_;
  Key bar_ = kNoKey;
  std::vector<Key> keys_;
};

}  // namespace ck::cpu
