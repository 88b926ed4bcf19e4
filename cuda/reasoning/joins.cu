// A join has a thread for each pair, so a key with many partners is spread like any other. No
// kernel reads what another thread of its launch writes, but for the slots that it claims.
#include "core/reasoning/joins.h"
#include "cuda/reasoning/triple_sort.cuh"

namespace ck::cuda {
namespace {

constexpr Row kNoSlot = ~Row{0};

__global__ void select_kernel(Items items, const Triple* triples, Index first, Shape pattern,
                              Row* out, Row* count) {
  const Index row = first + items.mine();
  if (items.mine() < items.end && pattern.matches(triples[row])) {
    out[atomicAdd(count, 1u)] = static_cast<Row>(row);
  }
}

// Each place first counts its bucket, then moves on as that is filled, and ends as the next start.
__global__ void group_kernel(Items items, Matches matches, Groups groups, bool fills) {
  if (items.mine() >= items.end) return;
  const Triple triple = matches[items.mine()];
  const Row place = atomicAdd(groups.starts + groups.bucket(groups.key(triple)) + 1, 1u);
  if (fills) groups.entries[place] = triple;
}

__global__ void count_kernel(Items items, Join join) {
  const Index at = items.mine();
  if (at >= items.end) return;
  if (at == join.probes.count) {
    join.offsets[at] = 0;
    return;
  }
  const Row* const start = join.groups.starts + join.groups.bucket(join.key(join.probes[at]));
  join.firsts[at] = start[0];
  join.offsets[at] = start[1] - start[0];
}

__global__ void conclude_kernel(Items items, Join join, Index first_pair, Triple* out) {
  if (items.mine() >= items.end) return;
  const Index pair = first_pair + items.mine();
  const unsigned at = owner_of(join.offsets, static_cast<unsigned>(join.probes.count), pair);
  const Triple entry = join.groups.entries[join.firsts[at] + (pair - join.offsets[at])];
  out[items.mine()] = join.conclude(join.probes[at], entry);
}

// One copy of each new triple wins a slot. For now its row counts on into the candidates.
__global__ void claim_kernel(Items items, TripleSet set, const Triple* candidates, Row* won) {
  const Index item = items.mine();
  if (item >= items.end) return;
  won[item] = kNoSlot;
  const Triple triple = candidates[item];
  if (triple.s == kNoTerm) return;
  const Slot mine = Slot{triple.hash()} << 32 | (set.size + item);
  for (Index at = set.home(mine);; at = set.after(at)) {
    Slot slot = peek(set.slots + at);
    if (slot == kFreeSlot) slot = atomicCAS(set.slots + at, kFreeSlot, mine);
    if (slot == kFreeSlot) {
      won[item] = static_cast<Row>(at);
      return;
    }
    if ((slot ^ mine) >> 32 != 0) continue;
    const Index row = static_cast<Row>(slot);
    if ((row < set.size ? set.triples[row] : candidates[row - set.size]) == triple) return;
  }
}

__global__ void append_kernel(Items items, TripleSet set, const Triple* candidates, const Row* won,
                              Row* count) {
  const Index item = items.mine();
  if (item >= items.end || won[item] == kNoSlot) return;
  const Index row = set.size + atomicAdd(count, 1u);
  set.triples[row] = candidates[item];
  set.slots[won[item]] = Slot{candidates[item].hash()} << 32 | row;
}

__global__ void rehash_kernel(Items items, const Slot* old, TripleSet set) {
  if (items.mine() >= items.end) return;
  const Slot slot = old[items.mine()];
  if (slot == kFreeSlot) return;
  Index at = set.home(slot);
  while (atomicCAS(set.slots + at, kFreeSlot, slot) != kFreeSlot) at = set.after(at);
}

// It lives for one call, on one thread.
class CudaJoiner final : public Joiner {
 public:
  explicit CudaJoiner(CudaGpu& gpu) : gpu_(gpu), scope_(gpu.ordinal), counter_(gpu, 1) {}

  Index batch() const override { return std::min<Index>(CK_LAUNCH_ITEMS, 1 << 22); }

  Index select(const Triple* triples, Index first, Index last, const Shape& pattern,
               Row* out) override {
    counter_.fill_words(0);
    launch("match a pattern", last - first, select_kernel, triples, first, pattern, out,
           counter_.data());
    return counter_.fetch(0);
  }

  void group(const Matches& matches, const Groups& groups) override {
    launch("count keys", matches.count, group_kernel, matches, groups, false);
    sum_before(gpu_, groups.starts, groups.buckets + 1);
    launch("group triples", matches.count, group_kernel, matches, groups, true);
  }

  Index count_pairs(const Join& join) override {
    launch("look up keys", join.probes.count + 1, count_kernel, join);
    sum_before(gpu_, join.offsets, join.probes.count + 1);
    Index total = 0;
    check(cudaMemcpyAsync(&total, join.offsets + join.probes.count, sizeof total,
                          cudaMemcpyDeviceToHost, gpu_.stream()),
          "read the size of a join");
    current_stream(gpu_)->synchronize();
    return total;
  }

  void conclude(const Join& join, Index first_pair, Index count, Triple* out) override {
    launch("apply a rule", count, conclude_kernel, join, first_pair, out);
  }

  Index insert(const TripleSet& set, const Triple* candidates, Index count) override {
    won_.reserve(gpu_, count);
    counter_.fill_words(0);
    launch("find new triples", count, claim_kernel, set, candidates, won_.data());
    launch("add triples", count, append_kernel, set, candidates, won_.data(), counter_.data());
    return counter_.fetch(0);
  }

  void rehash(const Slot* old, Index old_count, const TripleSet& set) override {
    launch("grow the set of triples", old_count, rehash_kernel, old, set);
  }

  void sort(Triple* triples, Index count, const std::vector<Digit>& digits, Triple* out) override {
    sort_triples(gpu_, triples, count, digits, out);
  }

 private:
  template <class... Arguments>
  void launch(const char* action, Index count, Arguments... kernel_and_arguments) {
    constexpr Index kCost = 16;  // For accesses at random.
    launch_items(gpu_, action, count, kCost, kernel_and_arguments...);
  }

  CudaGpu& gpu_;
  const Scope scope_;
  const Pooled<Row> counter_;
  Pooled<Row> won_;
};

}  // namespace

std::unique_ptr<Joiner> CudaGpu::make_joiner() { return std::make_unique<CudaJoiner>(*this); }

}  // namespace ck::cuda
