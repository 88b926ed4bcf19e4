// The GPU's graph and reasoning kernels in the CPU-only module.
#include "core/graph/traversal.h"
#include "core/reasoning/joins.h"

namespace ck::cuda {
namespace {

[[noreturn]] void refuse() {
  throw NoDeviceError("cukernels loaded its CPU module; `python -m cukernels` says why.");
}

}  // namespace

Pooled<Node> walk_levels(Backend&, const Bfs&) { refuse(); }
std::optional<bool> find_distances(Backend&, const ShortestPaths&) { refuse(); }
void find_cosines(Backend&, const Cosines&) { refuse(); }
std::unique_ptr<Joiner> make_joiner(Backend&) { refuse(); }

}  // namespace ck::cuda
