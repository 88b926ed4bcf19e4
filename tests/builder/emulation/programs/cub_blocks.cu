// CUB's warp and block primitives. Sums of floats show the order of combination.
#include <cub/block/block_shuffle.cuh>
#include <cub/cub.cuh>

#include "digest.h"

using Pair = cub::KeyValuePair<int, float>;

// Associative but not commutative: the composition of maps x -> a * x + b.
struct Map {
  unsigned a, b, unused;
};
struct Compose {
  __device__ Map operator()(const Map& f, const Map& g) const {
    return {f.a * g.a, f.b * g.a + g.b, 0};
  }
};
struct Larger {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};
struct ByTens {
  __device__ bool operator()(int a, int b) const { return a / 10 < b / 10; }
};
struct Running {
  float total;
  __device__ float operator()(float tile) {
    const float before = total;
    total += tile;
    return before;
  }
};

__device__ Map own_map() { return {2 * own_rank() + 3, own_rank(), 0}; }

template <int N>
__device__ void fill(int (&items)[N], int limit) {
  for (int i = 0; i < N; ++i) items[i] = int(mixed(own_rank() * N + i) % limit) - limit / 4;
}

// Runs a primitive, leaves its storage free, and notes the last expression.
#define AFTER(call, ...)                       \
  call;                                        \
  __syncthreads();                             \
  note(notes, __LINE__, #call, (__VA_ARGS__)); \
  __syncthreads()

template <int Lanes>
__global__ void warps(Note* notes) {
  using Reduce = cub::WarpReduce<float, Lanes>;
  using Scan = cub::WarpScan<float, Lanes>;
  __shared__ typename Reduce::TempStorage reducing[8];
  __shared__ typename Scan::TempStorage scanning[8];
  __shared__ typename cub::WarpScan<Map, Lanes>::TempStorage mapping[8];
  const int rank = own_rank(), lane = rank % Lanes, warp = rank / Lanes;
  const float x = scattered(rank);
  float y, z, total;
  Map map;
  Reduce reduce(reducing[warp]);
  Scan scan(scanning[warp]);
  AFTER(y = reduce.Sum(x), lane ? 0 : y);
  AFTER(y = reduce.Sum(x, 5), lane ? 0 : y);
  AFTER(y = reduce.Reduce(x, Larger()), lane ? 0 : y);
  AFTER(y = reduce.HeadSegmentedSum(x, lane % 5 == 0), lane % 5 ? 0 : y);
  AFTER(y = reduce.TailSegmentedSum(x, lane % 6 == 5), lane % 6 ? 0 : y);
  AFTER(scan.InclusiveSum(x, y), y);
  AFTER(scan.ExclusiveSum(x, y, total), make_float2(y, total));
  AFTER(scan.ExclusiveScan(x, y, 7, Larger(), total), make_float2(y, total));
  AFTER(scan.Scan(x, y, z, -3.f, Larger()), make_float2(y, z));
  AFTER(y = scan.Broadcast(x, 3), y);
  cub::WarpScan<Map, Lanes> maps(mapping[warp]);
  AFTER(maps.InclusiveScan(own_map(), map, Compose()), map);
  AFTER(maps.ExclusiveScan(own_map(), map, Compose()), lane ? map.b : 0);
}

template <int X, int Y, cub::BlockScanAlgorithm Algorithm>
__global__ void sums(Note* notes) {
  using Reduce = cub::BlockReduce<float, X, cub::BLOCK_REDUCE_WARP_REDUCTIONS, Y>;
  using Best = cub::BlockReduce<Pair, X, cub::BLOCK_REDUCE_RAKING, Y>;
  using Scan = cub::BlockScan<float, X, Algorithm, Y>;
  using Maps = cub::BlockScan<Map, X, Algorithm, Y>;
  using Counts = cub::BlockScan<int, X, Algorithm, Y>;
  __shared__ union {
    typename Reduce::TempStorage reduce;
    typename Best::TempStorage best;
    typename Scan::TempStorage scan;
    typename Maps::TempStorage maps;
  } room;
  const int rank = own_rank();
  const float x = scattered(rank);
  float y, total, whole[3] = {float(rank), 2, -5};
  int items[3], out[3], count;
  Map map, all;
  Pair best;
  Running running{0.5f};
  fill(items, 100);
  AFTER(y = Reduce(room.reduce).Sum(x), rank ? 0 : y);
  AFTER(y = Reduce(room.reduce).Sum(x, X * Y * 2 / 3), rank ? 0 : y);
  AFTER(y = Reduce(room.reduce).Sum(whole), rank ? 0 : y);
  AFTER(best = Best(room.best).Reduce(Pair(rank, rank % 7), cub::ArgMax()), rank ? 0 : best.key);
  AFTER(Scan(room.scan).InclusiveSum(x, y), y);
  AFTER(Scan(room.scan).ExclusiveSum(x, y, total), make_float2(y, total));
  AFTER(Scan(room.scan).ExclusiveSum(x, y, running), y);
  AFTER(Scan(room.scan).InclusiveSum(x, y, running), y);
  AFTER(Scan(room.scan).ExclusiveScan(x, y, 9, Larger()), y);
  AFTER(Maps(room.maps).InclusiveScan(own_map(), map, Compose(), all), map.b + 3 * all.b);
  AFTER(Maps(room.maps).ExclusiveScan(own_map(), map, Map{3, 4, 0}, Compose()), map);
  AFTER(Counts().ExclusiveSum(items, out, count), out[0] + 7 * out[2] + 1000 * count);
  AFTER(Counts().InclusiveScan(items, out, Larger()), out);
  AFTER(Counts().ExclusiveScan(items, items, 20, Larger()), items);
}

__device__ int tile[64 * 3];

__global__ void moves(Note* notes) {
  using Load = cub::BlockLoad<int, 64, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Striped = cub::BlockLoad<int, 64, 3, cub::BLOCK_LOAD_STRIPED>;
  using Store = cub::BlockStore<int, 64, 3, cub::BLOCK_STORE_TRANSPOSE>;
  using Exchange = cub::BlockExchange<int, 64, 3>;
  using WarpLoad = cub::WarpLoad<int, 3, cub::WARP_LOAD_TRANSPOSE, 16>;
  using WarpStore = cub::WarpStore<int, 3, cub::WARP_STORE_STRIPED, 16>;
  using WarpExchange = cub::WarpExchange<int, 3, 16>;
  __shared__ union {
    Load::TempStorage load;
    Store::TempStorage store;
    Exchange::TempStorage exchange;
    WarpLoad::TempStorage warp_load[4];
    WarpStore::TempStorage warp_store[4];
    WarpExchange::TempStorage warp_exchange[4];
  } room;
  const int rank = own_rank(), warp = rank / 16;
  int items[3], out[3], ranks[3];
  fill(items, 1000);
  for (int i = 0; i < 3; ++i) ranks[i] = (rank * 3 + i) * 5 % 192;
  AFTER(cub::StoreDirectWarpStriped(rank, tile, items), tile[rank]);
  AFTER(Load(room.load).Load(tile, items, 100, -1), items);
  AFTER(Store(room.store).Store(tile + 5, items, 150), tile[rank + 100]);
  AFTER(Striped().Load(tile, items), items);
  AFTER(cub::LoadDirectStriped<64>(rank, tile, out, 70, 9), out);
  AFTER(cub::LoadDirectBlocked(rank, tile, out), out);
  AFTER(WarpStore(room.warp_store[warp]).Store(tile + 48 * warp, items, 40), tile[rank + 64]);
  AFTER(WarpLoad(room.warp_load[warp]).Load(tile + 48 * warp, out), out);
  AFTER(Exchange(room.exchange).BlockedToStriped(items, out), out);
  AFTER(Exchange(room.exchange).StripedToBlocked(items), items);
  AFTER(Exchange(room.exchange).BlockedToWarpStriped(items, out), out);
  AFTER(Exchange(room.exchange).WarpStripedToBlocked(items, out), out);
  AFTER(Exchange(room.exchange).ScatterToBlocked(items, ranks), items);
  AFTER(Exchange(room.exchange).ScatterToStriped(items, out, ranks), out);
  AFTER(WarpExchange(room.warp_exchange[warp]).BlockedToStriped(items, out), out);
  int valid[3] = {1, 0, 0}, places[3] = {63 - rank, 0, 0}, own[3] = {rank, -1, -1};
  Exchange(room.exchange).ScatterToStripedFlagged(own, own, places, valid);
  if (own[0] != 63 - rank) __trap();
}

__device__ unsigned special[] = {0, 1u << 31, 0x7fc00000, 0xffc00000, 0x7f800000, 0xff800000, 1};

__global__ void sorts(Note* notes) {
  using Radix = cub::BlockRadixSort<float, 96, 3, int>;
  using Keys = cub::BlockRadixSort<int, 96, 3>;
  __shared__ Radix::TempStorage room;
  float keys[3];
  int items[3], values[3];
  fill(items, 28);
  fill(values, 1000);
  for (int i = 0; i < 3; ++i)
    keys[i] = items[i] < 0 ? __uint_as_float(special[~items[i]]) : items[i] - 9;
  AFTER(Radix(room).Sort(keys, values), digest(keys, 0) + digest(values, 1));
  AFTER(Radix(room).SortDescendingBlockedToStriped(keys, values), values);
  AFTER(Keys().Sort(values, 2, 7), values);
  AFTER(Keys().SortDescending(values), values);
}

__global__ void merges(Note* notes) {
  using Merge = cub::BlockMergeSort<int, 64, 3, int>;
  using WarpMerge = cub::WarpMergeSort<int, 3, 8>;
  __shared__ Merge::TempStorage room;
  __shared__ WarpMerge::TempStorage warp_room[8];
  int keys[3], values[3];
  fill(keys, 300);
  fill(values, 1000);
  AFTER(Merge(room).StableSort(keys, values, ByTens()), digest(keys, 0) + digest(values, 1));
  AFTER(WarpMerge(warp_room[own_rank() / 8]).StableSort(values, ByTens()), values);
  AFTER(Merge(room).Sort(values, ByTens(), 100, 9999), own_rank() < 33 ? digest(values, 0) : 0);
}

struct Differs {
  __device__ bool operator()(int a, int b, int place) const { return a != b || place % 7 == 0; }
};

__global__ void neighbours(Note* notes) {
  using Flags = cub::BlockDiscontinuity<int, 40>;
  using Differences = cub::BlockAdjacentDifference<int, 40>;
  using Shuffle = cub::BlockShuffle<int, 40>;
  __shared__ unsigned counts[9];
  const auto differ = [](int a, int b) { return a != b; };
  const auto minus = [](int a, int b) { return 3 * a - b; };
  int items[3], out[3], tails[3], one = -1;
  fill(items, 3);
  AFTER(Flags().FlagHeads(out, items, differ), out);
  AFTER(Flags().FlagHeads(out, items, Differs(), 1), out);
  AFTER(Flags().FlagTails(out, items, Differs()), out);
  AFTER(Flags().FlagHeadsAndTails(out, 0, tails, 2, items, differ), digest(out, digest(tails, 0)));
  AFTER((cub::BlockHistogram<int, 40, 3, 9>().Histogram(items, counts)), counts[own_rank() % 9]);
  fill(items, 100);
  AFTER(Differences().SubtractLeft(items, out, minus, 5), out);
  AFTER(Differences().SubtractLeftPartialTile(items, out, minus, 50), out);
  AFTER(Differences().SubtractRightPartialTile(items, out, minus, 50), out);
  AFTER(Differences().SubtractRight(items, items, minus), items);
  AFTER(Shuffle().Offset(items[0], one, -3), one);
  AFTER(Shuffle().Rotate(items[0], one, 7), one);
  AFTER(Shuffle().Up(items, out, one), digest(out, one));
  AFTER(Shuffle().Down(items, items), items);
}

__global__ void shuffles(Note* notes) {
  NOTE(cub::ShuffleUp<16>(own_map(), 3, 2, ~0u));
  NOTE(cub::ShuffleDown<8>(own_map(), 2, 6, ~0u));
  NOTE(cub::ShuffleIndex<32>(own_map(), 5, ~0u));
  NOTE(cub::RowMajorTid(8, 8, 1) + 100 * cub::Log2<33>::VALUE);
}

int main() {
  REPORT(1, 64, warps<32>);
  REPORT(1, 64, warps<8>);
  REPORT(1, 7, warps<7>);
  REPORT(2, 256, sums<256, 1, cub::BLOCK_SCAN_RAKING>);
  REPORT(1, dim3(25, 3), sums<25, 3, cub::BLOCK_SCAN_RAKING>);
  REPORT(1, 20, sums<20, 1, cub::BLOCK_SCAN_RAKING>);
  REPORT(1, 128, sums<128, 1, cub::BLOCK_SCAN_WARP_SCANS>);
  REPORT(1, 64, moves);
  REPORT(2, 96, sorts);
  REPORT(1, 64, merges);
  REPORT(1, 40, neighbours);
  REPORT(1, dim3(8, 8), shuffles);
  return 0;
}
