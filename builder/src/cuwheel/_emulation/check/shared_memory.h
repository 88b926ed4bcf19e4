// The shared memory of one system thread's blocks.
#pragma once

#include "session.h"

namespace cuwheel::check {

class SharedMemory {
 public:
  // `slot` stands for the variable. One that is outside any function belongs to every launch.
  void* declare(unsigned& slot, size_t bytes, const char* name, bool is_global) {
    unsigned number = __atomic_load_n(&slot, __ATOMIC_RELAXED);
    if (number < variables_.size() && variables_[number] && variables_[number]->launch == launch_) {
      return reinterpret_cast<void*>(variables_[number]->start);
    }
    const Locked lock;
    static unsigned count = 0;
    if (!(number = slot)) __atomic_store_n(&slot, number = ++count, __ATOMIC_RELAXED);
    if (number >= variables_.size()) variables_.resize(number + 1);
    auto& region = variables_[number];
    if (!region) {
      region = std::make_unique<Region>(Region::kShared, bytes);
      if (!region->has_memory()) throw std::bad_alloc();
      region->name = name;
      if (is_global) global_.push_back(region.get());
    }
    use(*region);
    return reinterpret_cast<void*>(region->start);
  }

  void begin_launch(Block& block, size_t dynamic_bytes) {
    launch_ = Session::get().number;
    in_use_.clear();
    if (!dynamic_ || dynamic_->bytes != dynamic_bytes) {
      const Range range{uintptr_t(block.dynamic_shared), dynamic_bytes};
      dynamic_ = std::make_unique<Region>(Region::kDynamicShared, range);
      dynamic_->name = "the dynamic shared memory";
      dynamic_->reach = sizeof block.dynamic_shared;
    }
    use(*dynamic_);
    for (Region* region : global_) use(*region);
  }

  void begin_block() {
    for (Region* region : in_use_) region->make_unset();
  }

  const std::vector<Region*>& regions() const { return in_use_; }

 private:
  void use(Region& region) {
    region.launch = launch_;
    region.units = 0;
    region.make_unset();
    in_use_.push_back(&region);
  }

  uint64_t launch_ = 0;
  std::vector<std::unique_ptr<Region>> variables_;
  std::unique_ptr<Region> dynamic_;
  std::vector<Region*> global_, in_use_;
};

}  // namespace cuwheel::check
