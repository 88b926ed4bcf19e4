// Prints a digest of every bit that textures give, for each format, shape and mode.
// All the inputs come from integers by exact steps, so they are the same everywhere.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <initializer_list>

enum Fetch { kElement, k1D, k2D, k3D, k1DLayered, k2DLayered, kCube, kCubeLayered, kGather };
struct Query {
  float x, y, z, level;
  int index;
};
constexpr int kQueries = 512;

__global__ void fetch(cudaTextureObject_t t, Fetch kind, bool lod, const Query* all, float4* out) {
  const Query q = all[threadIdx.x];
  out += threadIdx.x;
  if (kind == kElement) *out = tex1Dfetch<float4>(t, q.index);
  if (kind == kGather) tex2Dgather(out, t, q.x, q.y, q.index & 3);
  if (lod) {
    if (kind == k1D) *out = tex1DLod<float4>(t, q.x, q.level);
    if (kind == k2D) tex2DLod(out, t, q.x, q.y, q.level);
    if (kind == k3D) *out = tex3DLod<float4>(t, q.x, q.y, q.z, q.level);
    if (kind == k1DLayered) tex1DLayeredLod(out, t, q.x, q.index, q.level);
    if (kind == k2DLayered) *out = tex2DLayeredLod<float4>(t, q.x, q.y, q.index, q.level);
    if (kind == kCube) *out = texCubemapLod<float4>(t, q.x, q.y, q.z, q.level);
    if (kind == kCubeLayered) texCubemapLayeredLod(out, t, q.x, q.y, q.z, q.index, q.level);
  } else {
    if (kind == k1D) tex1D(out, t, q.x);
    if (kind == k2D) *out = tex2D<float4>(t, q.x, q.y);
    if (kind == k3D) tex3D(out, t, q.x, q.y, q.z);
    if (kind == k1DLayered) *out = tex1DLayered<float4>(t, q.x, q.index);
    if (kind == k2DLayered) tex2DLayered(out, t, q.x, q.y, q.index);
    if (kind == kCube) texCubemap(out, t, q.x, q.y, q.z);
    if (kind == kCubeLayered) *out = texCubemapLayered<float4>(t, q.x, q.y, q.z, q.index);
  }
}

// A kernel may name a type other than the texture's. It gets the low bits of each channel.
__global__ void narrow(cudaTextureObject_t t, const Query* all, float4* out) {
  const Query q = all[threadIdx.x];
  const short2 pair = tex2D<short2>(t, q.x, q.y);
  const int4 words = {tex2D<unsigned char>(t, q.x, q.y), pair.x, pair.y,
                      tex2Dgather<char4>(t, q.x, q.y).z};
  memcpy(out + threadIdx.x, &words, sizeof words);
}

uint32_t state = 1;
uint32_t draw() { return state ^= state << 13, state ^= state >> 17, state ^= state << 5; }
float draw_unit() { return float(int(draw()) >> 7) * 0x1p-24f; }
float draw_odd() {
  const float odd[] = {0,    NAN,   INFINITY, 1e-40f,  1e-30f,   1,
                       0.5f, 3e38f, 0x1p31f,  8388609, 65536.25f};
  const uint32_t choice = draw() % 22;
  return choice % 2 ? odd[choice / 2] : -odd[choice / 2];
}

float draw_coordinate(size_t size, bool normalised) {
  const uint32_t kind = draw() % 16;
  if (kind == 0) return draw_odd();
  // These are within two floats of a place where the texel or the weight changes.
  const int steps = int(size ? size : 1) * (kind % 2 ? 512 : 1);
  const float part =
      float(int(draw() % (4 * steps)) - steps) / float(steps) * (kind < 8 ? 1 : 0.25f);
  float value = kind % 4 == 0 ? draw_unit() : part;
  if (!normalised) value *= float(size);
  for (uint32_t nudge = draw() % 3; nudge--;) value = nextafterf(value, draw() % 2 ? 1e9f : -1e9f);
  return value;
}

struct Case {
  Fetch kind = k2D;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
  cudaExtent size = {7, 5, 0};
  unsigned flags = 0, levels = 0;
  cudaResourceType type = cudaResourceTypeArray;
  cudaTextureDesc how = {};
  const cudaResourceViewDesc* view = nullptr;
  bool lod = false, odd_texels = false, narrowed = false;

  Case(Fetch fetch = k2D) : kind(fetch) {
    const cudaExtent sizes[] = {{37},      {37},      {13, 5},    {7, 5, 9}, {11, 0, 3},
                                {7, 5, 3}, {5, 5, 6}, {6, 6, 18}, {7, 5}};
    const unsigned shapes[] = {0, 0, 0, 0, 1, 1, 4, 5, 8};
    size = sizes[kind], flags = shapes[kind];
    if (kind == kElement) type = cudaResourceTypeLinear;
    const float border[] = {0.3f, -0.7f, 1.7f, 0.001f};
    memcpy(how.borderColor, border, sizeof border);
  }
  // The address mode changes from one axis to the next.
  Case& mode(int address, bool linear, bool normalised) {
    for (int i = 0; i < 3; ++i) how.addressMode[i] = cudaTextureAddressMode((address + i) % 4);
    how.filterMode = cudaTextureFilterMode(linear), how.normalizedCoords = normalised;
    return *this;
  }
  Case& mipmapped(bool blended) {
    type = cudaResourceTypeMipmappedArray, levels = 3, lod = true;
    how.mipmapFilterMode = cudaTextureFilterMode(blended), how.maxMipmapLevelClamp = 9;
    return *this;
  }
};

uint32_t texels[1 << 17];
char* memory;
Query* queries;
float4* results;

void draw_texels(const Case& c, size_t bytes) {
  for (size_t i = 0; i <= bytes / 4 && i < sizeof texels / 4; ++i) {
    uint32_t& word = texels[i] = draw();
    if (c.format.f != cudaChannelFormatKindFloat) continue;
    if (c.format.x == 16 && !c.odd_texels) word &= 0xbfffbfff;
    if (c.format.x == 32) word = (word & 0x87ffffff) | 0x38000000;
    if (c.format.x == 32 && c.odd_texels && draw() % 4 == 0) {
      const float odd = draw_odd();
      memcpy(&word, &odd, 4);
    }
  }
}

cudaResourceDesc resource_for(const Case& c) {
  const size_t texel = (c.format.x + c.format.y + c.format.z + c.format.w) / 8;
  const auto fill = [&](cudaArray_t array) {
    cudaMemcpy3DParms copy = {};
    cudaExtent& size = copy.extent;
    cudaArrayGetInfo(nullptr, &size, nullptr, array);
    size.height += !size.height, size.depth += !size.depth;
    draw_texels(c, texel * size.width * size.height * size.depth);
    copy.dstArray = array, copy.kind = cudaMemcpyHostToDevice;
    copy.srcPtr = make_cudaPitchedPtr(texels, texel * size.width, size.width, size.height);
    cudaMemcpy3D(&copy);
  };
  cudaResourceDesc resource = {};
  resource.resType = c.type;
  if (c.type == cudaResourceTypeArray) {
    cudaMalloc3DArray(&resource.res.array.array, &c.format, c.size, c.flags);
    fill(resource.res.array.array);
  } else if (c.type == cudaResourceTypeMipmappedArray) {
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &c.format, c.size, c.levels, c.flags);
    cudaArray_t array;
    for (unsigned i = 0; !cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, i); ++i) {
      fill(array);
    }
  } else {
    draw_texels(c, 4096);
    cudaMemcpy(memory, texels, 4096, cudaMemcpyHostToDevice);
    resource.res.pitch2D = {memory, c.format, c.size.width, c.size.height, 224};
    if (c.type == cudaResourceTypeLinear) resource.res.linear.sizeInBytes = texel * c.size.width;
  }
  return resource;
}

Query draw_query(const Case& c) {
  const bool normalised = c.how.normalizedCoords || c.levels;
  Query q = {draw_coordinate(c.size.width, normalised), draw_coordinate(c.size.height, normalised),
             draw_coordinate(c.size.depth, normalised), draw_coordinate(3, false),
             int(draw() % (c.kind == kElement ? 41 : 6)) - 1};
  if (c.kind == kCube || c.kind == kCubeLayered) {
    // The GPU divides by the largest with an approximation, which is exact for a power of two.
    float direction[3];
    for (float& part : direction) part = draw() % 32 ? 4 * draw_unit() : 4;
    direction[q.index & 1 ? 2 : state % 2] = state & 64 ? 4 : -4;
    q.x = direction[0], q.y = direction[1], q.z = direction[2];
  }
  return q;
}

void show(const Case& c) {
  const cudaResourceDesc resource = resource_for(c);
  Query asked[kQueries];
  for (Query& q : asked) q = draw_query(c);
  cudaMemcpy(queries, asked, sizeof asked, cudaMemcpyHostToDevice);
  cudaTextureObject_t texture;
  if (const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &c.how, c.view)) {
    printf(" error-%d", error);
  } else {
    if (c.narrowed) narrow<<<1, kQueries>>>(texture, queries, results);
    if (!c.narrowed) fetch<<<1, kQueries>>>(texture, c.kind, c.lod, queries, results);
    uint32_t words[4 * kQueries], digest = 0;
    digest += cudaMemcpy(words, results, sizeof words, cudaMemcpyDeviceToHost);
    for (const uint32_t word : words) digest = (digest ^ word) * 16777619, digest ^= digest >> 15;
    printf(" %08x", digest);
    cudaDestroyTextureObject(texture);
  }
  if (c.type == cudaResourceTypeArray) cudaFreeArray(resource.res.array.array);
  if (c.levels) cudaFreeMipmappedArray(resource.res.mipmap.mipmap);
}

// Each row starts afresh, so that adding one leaves the others as they were.
#define ROW(...) (state = 0x9e3779b9 * printf("\n" __VA_ARGS__))

void all_modes(Case c) {
  for (int mode = 0; mode < 16; ++mode) show(c.mode(mode % 4, mode & 4, mode & 8));
}

void shapes() {
  for (int kind = kElement; kind <= kGather; ++kind) {
    Case c{Fetch(kind)};
    ROW("fetch %d:", kind), all_modes(c);
    const bool cube = kind == kCube || kind == kCubeLayered;
    for (int seamless = 0; seamless <= cube && kind != kElement && kind != kGather; ++seamless) {
      c.how.seamlessCubemap = seamless;
      if (seamless) ROW("fetch %d, seamless:", kind), all_modes(c);
      for (const bool blended : {false, true}) {
        ROW("fetch %d, seamless %d, levels blended %d:", kind, seamless, blended);
        all_modes(Case(c).mipmapped(blended));
      }
    }
    ROW("fetch %d from each other shape:", kind);
    for (int other = kElement; other < kGather; ++other) {
      c = Case(Fetch(other)).mode(2, true, false);
      c.kind = Fetch(kind), show(c);
    }
  }
  Case c;
  c.type = cudaResourceTypePitch2D;
  ROW("pitched:"), all_modes(c);
  c = Case(), c.format = cudaCreateChannelDesc<uchar1>(),
  c.how.readMode = cudaReadModeNormalizedFloat;
  for (const size_t width : {1, 8191, 8193, 16385, 32769, 100003}) {
    c.size = {width, 3};
    ROW("width %zu:", width);
    for (int mode = 0; mode < 4; ++mode) show(c.mode(mode, mode % 2 == 0, true));
  }
  c.kind = k3D;
  ROW("deep:");
  for (const size_t depth : {2047, 2049, 2051, 3001, 4095, 4097, 16383, 16385}) {
    c.size = {3, 5, depth}, show(c.mode(0, true, true));
  }
  c.kind = k2D;
  ROW("wide levels:");
  for (const size_t width : {8193, 16383, 16385, 32767}) {
    c.size = {width, 5}, show(c.mipmapped(true));
  }
}

void format(int bits, cudaChannelFormatKind kind, bool fraction, bool srgb, bool odd) {
  const bool filters = fraction || kind == cudaChannelFormatKindFloat;
  for (const int count : {1, 2, 4}) {
    ROW("%d x %d bits, kind %d, fraction %d, sRGB %d, odd %d:", count, bits, kind, fraction, srgb,
        odd);
    for (const Fetch fetch : {kElement, k1D, k2D, k3D, kGather}) {
      Case c(fetch);
      c.format = {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind};
      c.how.readMode = cudaTextureReadMode(fraction), c.how.sRGB = srgb, c.odd_texels = odd;
      show(c.mode(3, false, false));
      if (fetch == k2D) c.narrowed = true, show(c), c.narrowed = false;
      if (!filters || fetch == kElement || fetch == kGather) continue;
      show(c.mode(3, true, false));
      show(c.mipmapped(true).mode(0, true, true));
    }
  }
}

void formats() {
  for (const auto kind : {cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned}) {
    for (const int bits : {8, 16, 32}) format(bits, kind, false, false, false);
    for (const int bits : {8, 16}) format(bits, kind, true, false, false);
    for (const int bits : {8, 16}) format(bits, kind, true, true, false);
  }
  for (const int bits : {16, 32}) {
    for (const bool odd : {false, true})
      format(bits, cudaChannelFormatKindFloat, false, false, odd);
  }
}

void levels() {
  const float settings[][3] = {{0.3f, 0, 9}, {-0.71f, 0.13f, 1.61f}, {0, 2, 1}, {40, -2, 99}};
  for (const float* s : settings) {
    ROW("bias %g, from %g to %g:", s[0], s[1], s[2]);
    for (int mode = 0; mode < 4; ++mode) {
      Case c = Case().mipmapped(mode & 1).mode(0, true, true);
      c.how.mipmapLevelBias = s[0], c.how.minMipmapLevelClamp = s[1];
      c.how.maxMipmapLevelClamp = s[2], c.lod = mode & 2;
      show(c);
    }
  }
  const cudaResourceViewDesc views[] = {{cudaResViewFormatUnsignedInt4, 7, 5, 3, 0, 0, 0, 2},
                                        {cudaResViewFormatFloat4, 7, 5, 3, 0, 2, 1, 2},
                                        {cudaResViewFormatFloat4, 7, 5, 3, 0, 1, 1, 1},
                                        {cudaResViewFormatFloat4, 7, 5, 3, 1, 2, 0, 2}};
  ROW("views:");
  for (const auto& view : views) {
    Case c = Case(k2DLayered).mipmapped(false).mode(0, false, true);
    c.view = &view, show(c);
  }
  ROW("views of a word:");
  for (const auto format : {cudaResViewFormatSignedChar4, cudaResViewFormatUnsignedShort2,
                            cudaResViewFormatHalf2, cudaResViewFormatFloat1}) {
    const cudaResourceViewDesc view = {format, 13, 5};
    for (int mode = 0; mode < 4; ++mode) {
      Case c = Case().mode(3, mode & 1, false);
      c.format = cudaCreateChannelDesc<uchar4>(), c.how.readMode = cudaTextureReadMode(mode / 2);
      c.view = &view, show(c);
    }
  }
}

// Each texel holds the number of its level.
__global__ void gradients(cudaTextureObject_t plane, cudaTextureObject_t row, const Query* all,
                          float4* out) {
  const Query q = all[threadIdx.x];
  const float2 dx = {q.x, q.y}, dy = {q.z, q.level};
  out[threadIdx.x] = {tex2DGrad<float>(plane, 0.5f, 0.5f, dx, dy),
                      tex2DLayeredGrad<float>(plane, 0.5f, 0.5f, 0, dy, dx),
                      tex1DGrad<float>(plane, 0.5f, q.x, q.y),
                      tex1DLayeredGrad<float>(row, 0.5f, 0, q.x, q.y)};
}

cudaTextureObject_t numbered_levels(cudaExtent size) {
  const Case c = Case().mipmapped(true).mode(0, true, true);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  resource.resType = c.type;
  cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, size, 7, cudaArrayLayered);
  cudaArray_t array;
  for (int i = 0; !cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, i); ++i) {
    float values[100 * 37];
    for (float& value : values) value = float(i);
    cudaArrayGetInfo(nullptr, &size, nullptr, array);
    cudaMemcpy2DToArray(array, 0, 0, values, 400, 4 * size.width, size.height + !size.height,
                        cudaMemcpyHostToDevice);
  }
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &c.how, nullptr);
  return texture;
}

// In 256ths. These are not exact, so they are numbers rather than a digest.
void levels_of_gradients() {
  Query asked[64];
  for (Query& q : asked) {
    const float scale = 1.f / float(2 << draw() % 7);
    q = {draw_unit() * scale, draw_unit() * scale, draw_unit() * scale, draw_unit() * scale};
  }
  cudaMemcpy(queries, asked, sizeof asked, cudaMemcpyHostToDevice);
  gradients<<<1, 64>>>(numbered_levels({100, 37, 1}), numbered_levels({100, 0, 1}), queries,
                       results);
  float found[4 * 64];
  cudaMemcpy(found, results, sizeof found, cudaMemcpyDeviceToHost);
  for (const float level : found) printf("%d\n", int(level * 256));
}

void fault(const char* name) {
  Case c = Case().mipmapped(true);
  c.how.maxAnisotropy = 8, c.format = cudaCreateChannelDesc<int>();
  const cudaResourceDesc resource = resource_for(c);
  cudaTextureObject_t texture = 0;
  if (strcmp(name, "null")) cudaCreateTextureObject(&texture, &resource, &c.how, nullptr);
  const Query between_levels = {0, 0, 0, 0.5f, 0};
  cudaMemcpy(queries, &between_levels, sizeof(Query), cudaMemcpyHostToDevice);
  if (strcmp(name, "anisotropy")) {
    fetch<<<1, 1>>>(texture, k2D, true, queries, results);
  } else {
    gradients<<<1, 1>>>(texture, texture, queries, results);
  }
  printf("%d\n", cudaDeviceSynchronize());
}

int main(int count, char** words) {
  cudaMalloc(&memory, 4096);
  cudaMalloc(&queries, kQueries * sizeof(Query));
  cudaMalloc(&results, kQueries * sizeof(float4));
  if (count > 1) return strcmp(words[1], "gradients") ? fault(words[1]) : levels_of_gradients(), 0;
  printf("%d fetches each", kQueries);
  shapes(), formats(), levels();
  printf("\nlast: %d\n", cudaDeviceSynchronize());
}
