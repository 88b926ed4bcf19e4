// Prints what the runtime answers to calls on CUDA arrays, textures and surfaces, valid or not.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <initializer_list>

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost;
constexpr auto kWithin = cudaMemcpyDeviceToDevice;
const cudaChannelFormatDesc kFloat = cudaCreateChannelDesc<float>();
const cudaChannelFormatDesc kByte = cudaCreateChannelDesc<unsigned char>();
const cudaChannelFormatDesc kShort = cudaCreateChannelDesc<short>();
unsigned char host[4096];
char* device;

void print(cudaChannelFormatDesc d) { printf(" (%d %d %d %d kind %d)", d.x, d.y, d.z, d.w, d.f); }

void describe(cudaArray_t array) {
  cudaChannelFormatDesc format;
  cudaExtent size;
  unsigned flags;
  if (cudaArrayGetInfo(&format, &size, &flags, array)) return;
  printf(" %zu x %zu x %zu flags %u", size.width, size.height, size.depth, flags);
  print(format);
}

cudaArray_t make(cudaChannelFormatDesc format, cudaExtent size, unsigned flags = 0) {
  cudaArray_t array = nullptr;
  cudaMalloc3DArray(&array, &format, size, flags);
  return array;
}

cudaResourceDesc over(cudaArray_t array) {
  cudaResourceDesc resource = {};
  resource.res.array.array = array;
  return resource;
}
cudaResourceDesc over(cudaMipmappedArray_t mipmap) {
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  resource.res.mipmap.mipmap = mipmap;
  return resource;
}
cudaResourceDesc linear(void* memory, size_t bytes, cudaChannelFormatDesc format = kFloat) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {memory, format, bytes};
  return resource;
}
cudaResourceDesc pitched(void* memory, size_t width, size_t height, size_t pitch,
                         cudaChannelFormatDesc format = kFloat) {
  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, format, width, height, pitch};
  return resource;
}

int texture_of(cudaResourceDesc resource, cudaTextureDesc how = {},
               const cudaResourceViewDesc* view = nullptr) {
  cudaTextureObject_t texture;
  const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &how, view);
  return error ? error : cudaDestroyTextureObject(texture);
}

int surface_of(cudaResourceDesc resource) {
  cudaSurfaceObject_t surface;
  const cudaError_t error = cudaCreateSurfaceObject(&surface, &resource);
  return error ? error : cudaDestroySurfaceObject(surface);
}

template <class... T>
void descriptors() {
  ((print(cudaCreateChannelDesc<T>()), puts("")), ...);
}

void formats() {
  descriptors<char1, signed char, uchar2, char4, short, ushort4, int2, unsigned, float1, float4,
              float3, uchar3, double, long, longlong2, bool>();
  print(cudaCreateChannelDescHalf()), print(cudaCreateChannelDescHalf4()), puts("");
  const int widths[][4] = {
      {8},          {16},     {32},         {64},         {0},       {24},
      {8, 8},       {16, 16}, {8, 16},      {8, 8, 8},    {8, 0, 8}, {0, 8},
      {8, 8, 8, 8}, {32, 32}, {32, 32, 32}, {8, 8, 0, 8}, {-8},      {32, 32, 32, 32}};
  for (const int* w : widths) {
    for (int kind = 0; kind < 4; ++kind) {
      const auto format =
          cudaCreateChannelDesc(w[0], w[1], w[2], w[3], cudaChannelFormatKind(kind));
      cudaArray_t array = nullptr;
      print(format);
      printf(" array %d, textures", cudaMallocArray(&array, &format, 4, 4));
      for (int mode = 0; mode < 16; ++mode) {
        cudaTextureDesc how = {};
        how.filterMode = cudaTextureFilterMode(mode & 1);
        how.readMode = cudaTextureReadMode(mode >> 1 & 1);
        how.sRGB = mode >> 2 & 1;
        how.mipmapFilterMode = cudaTextureFilterMode(mode >> 3);
        if (!array && mode) break;
        printf(" %d/%d/%d", array ? texture_of(over(array), how) : -1,
               texture_of(linear(device, 64, format), how),
               texture_of(pitched(device, 2, 2, 64, format), how));
      }
      puts("");
      cudaFreeArray(array);
    }
  }
}

void shape(cudaExtent size, unsigned flags) {
  cudaArray_t array = nullptr;
  printf("%zu x %zu x %zu flags %u:", size.width, size.height, size.depth, flags);
  if (!size.depth) {
    printf(" flat %d", cudaMallocArray(&array, &kByte, size.width, size.height, flags));
    cudaFreeArray(array), array = nullptr;
  }
  printf(" 3D %d", cudaMalloc3DArray(&array, &kByte, size, flags));
  if (array) describe(array), printf(" surface %d", surface_of(over(array)));
  cudaFreeArray(array);
  cudaMipmappedArray_t mipmap = nullptr;
  printf(" mipmap %d\n", cudaMallocMipmappedArray(&mipmap, &kByte, size, 2, flags));
  if (mipmap) cudaFreeMipmappedArray(mipmap);
}

void shapes() {
  const cudaExtent small[] = {{0, 0, 0}, {0, 4, 0}, {4, 0, 0}, {4, 4, 0}, {4, 0, 3},
                              {4, 4, 1}, {4, 4, 6}, {4, 5, 6}, {4, 4, 12}};
  for (const cudaExtent size : small) {
    for (const unsigned flags : {0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 0x1000}) shape(size, flags);
  }
  for (const size_t limit : {2048, 8192, 16384, 32768, 65536, 131072}) {
    for (const size_t n : {limit, limit + 1}) {
      for (const unsigned flags : {0, 1, 2, 8}) {
        const cudaExtent large[] = {{n, 0, 0}, {n, 1, 0}, {1, n, 0}, {n, 0, 1},
                                    {n, 1, 1}, {1, n, 1}, {1, 1, n}};
        printf("%zu flags %u:", n, flags);
        for (const cudaExtent size : large) {
          cudaArray_t array = nullptr;
          cudaMipmappedArray_t mipmap = nullptr;
          printf(" %d", cudaMalloc3DArray(&array, &kByte, size, flags));
          printf("/%d", cudaMallocMipmappedArray(&mipmap, &kByte, size, 2, flags));
          cudaFreeArray(array);
          if (mipmap) cudaFreeMipmappedArray(mipmap);
        }
        puts("");
      }
    }
  }
  shape({1, 1, 2046}, 5), shape({1, 1, 2052}, 5), shape({8193, 1, 16385}, 0);
  cudaArray_t array;
  SHOW(cudaMallocArray(nullptr, &kByte, 4));
  SHOW(cudaMallocArray(&array, nullptr, 4));
  SHOW(cudaFreeArray(nullptr));
  SHOW(cudaFreeMipmappedArray(nullptr));
  SHOW(cudaArrayGetInfo(nullptr, nullptr, nullptr, make(kByte, {4})));
  SHOW(cudaArrayGetInfo(nullptr, nullptr, nullptr, nullptr));
  cudaChannelFormatDesc format;
  SHOW(cudaGetChannelDesc(&format, nullptr));
  SHOW(cudaGetChannelDesc(nullptr, make(kByte, {4})));
}

void levels(cudaExtent size, unsigned count, unsigned flags) {
  cudaMipmappedArray_t mipmap = nullptr;
  printf("%u levels: %d\n", count, cudaMallocMipmappedArray(&mipmap, &kShort, size, count, flags));
  if (!mipmap) return;
  cudaArray_t array;
  for (unsigned level = 0;; ++level) {
    const cudaError_t error = cudaGetMipmappedArrayLevel(&array, mipmap, level);
    printf("  level %u: %d", level, error);
    if (error) break;
    describe(array), puts("");
  }
  printf(" surface %d textures", surface_of(over(mipmap)));
  for (int mode = 0; mode < 4; ++mode) {
    cudaTextureDesc how = {};
    how.normalizedCoords = mode & 1;
    how.mipmapFilterMode = cudaTextureFilterMode(mode >> 1);
    printf(" %d", texture_of(over(mipmap), how));
  }
  printf(" free %d\n", cudaFreeMipmappedArray(mipmap));
}

cudaMemcpy3DParms whole(cudaArray_t array, bool in) {
  cudaChannelFormatDesc format;
  cudaMemcpy3DParms copy = {};
  cudaArrayGetInfo(&format, &copy.extent, nullptr, array);
  copy.extent.height += !copy.extent.height, copy.extent.depth += !copy.extent.depth;
  (in ? copy.dstArray : copy.srcArray) = array;
  (in ? copy.srcPtr : copy.dstPtr) = {host, copy.extent.width * format.x / 8, 0,
                                      copy.extent.height};
  copy.kind = cudaMemcpyDefault;
  return copy;
}

cudaArray_t row, flat, bytes, volume, layers;
cudaMemcpy3DParms p;

void fill(int first) {
  for (size_t i = 0; i < sizeof host; ++i) host[i] = (unsigned char)(first + i * 7 + i / 256);
}
void reset() {
  int first = 0;
  for (cudaArray_t array : {row, flat, bytes, volume, layers}) {
    const cudaMemcpy3DParms copy = whole(array, true);
    fill(first += 31), cudaMemcpy3D(&copy);
  }
  fill(1), cudaMemcpy(device, host, sizeof host, kIn), fill(2);
  p = {};
  p.extent = {2, 2, 2}, p.kind = cudaMemcpyDefault;
}
unsigned digest() {
  unsigned sum = 0;
  const auto add = [&] {
    for (const unsigned char byte : host) sum = sum * 16777619 + byte;
  };
  cudaDeviceSynchronize(), add();
  cudaMemcpy(host, device, sizeof host, kOut), add();
  for (cudaArray_t array : {row, flat, bytes, volume, layers}) {
    const cudaMemcpy3DParms copy = whole(array, false);
    cudaMemcpy3D(&copy), add();
  }
  return sum;
}
// A GPU may do a part of a copy that fails, so only a success shows what it leaves.
void report(const char* call, cudaError_t error) {
  printf("%s: %d %08x\n", call, error, error ? 0 : digest());
}
#define COPY(...) (reset(), report(#__VA_ARGS__, __VA_ARGS__))
#define COPY_3D(...) COPY((__VA_ARGS__, cudaMemcpy3D(&p)))

void copies() {
  row = make(kFloat, {16}), flat = make(kFloat, {8, 6}), bytes = make(kByte, {20, 6});
  volume = make(kFloat, {4, 5, 6}), layers = make(kFloat, {8, 0, 3}, cudaArrayLayered);
  COPY(cudaMemcpy2DToArray(flat, 4, 1, host, 40, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 4, 1, device, 40, 12, 3, kWithin));
  COPY(cudaMemcpy2DToArrayAsync(flat, 0, 0, host, 32, 32, 6, cudaMemcpyDefault));
  COPY(cudaMemcpy2DToArray(flat, 2, 1, host, 40, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 4, 1, host, 40, 10, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 4, 1, host, 41, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 24, 1, host, 40, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 4, 4, host, 40, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 0, 0, host, 8, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 0, 0, host, 8, 12, 1, kIn));
  COPY(cudaMemcpy2DToArray(flat, 0, 0, host, 0, 12, 1, kIn));
  COPY(cudaMemcpy2DToArray(flat, 0, 0, host, 40, 12, 3, kOut));
  COPY(cudaMemcpy2DToArray(flat, 0, 0, host, 40, 12, 3, cudaMemcpyHostToHost));
  COPY(cudaMemcpy2DToArray(flat, 99, 99, host, 40, 0, 3, kIn));
  COPY(cudaMemcpy2DToArray(flat, 0, 0, nullptr, 40, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(nullptr, 0, 0, host, 40, 12, 3, kIn));
  COPY(cudaMemcpy2DToArray(row, 8, 0, host, 40, 40, 1, kIn));
  COPY(cudaMemcpy2DToArray(row, 0, 0, host, 8, 8, 2, kIn));
  COPY(cudaMemcpy2DToArray(volume, 4, 1, host, 40, 8, 3, kIn));
  COPY(cudaMemcpy2DToArray(layers, 4, 0, host, 40, 8, 1, kIn));
  COPY(cudaMemcpy2DFromArray(host, 40, flat, 4, 1, 12, 3, kOut));
  COPY(cudaMemcpy2DFromArrayAsync(device, 40, flat, 4, 1, 12, 3, kWithin));
  COPY(cudaMemcpy2DFromArray(host, 40, flat, 4, 1, 12, 3, kIn));
  COPY(cudaMemcpy2DFromArray(host, 8, flat, 4, 1, 12, 3, kOut));
  COPY(cudaMemcpy2DArrayToArray(bytes, 3, 2, flat, 4, 1, 12, 3));
  COPY(cudaMemcpy2DArrayToArray(bytes, 4, 2, flat, 4, 1, 12, 3));
  COPY(cudaMemcpy2DArrayToArray(row, 4, 0, flat, 4, 1, 12, 1));
  COPY(cudaMemcpy2DArrayToArray(row, 4, 0, flat, 4, 1, 12, 1, kIn));
  COPY(cudaMemcpyToArray(flat, 0, 0, host, 192, kIn));
  COPY(cudaMemcpyToArray(flat, 0, 0, host, 196, kIn));
  COPY(cudaMemcpyToArray(flat, 8, 1, host, 100, kIn));
  COPY(cudaMemcpyToArray(flat, 8, 1, host, 6, kIn));
  COPY(cudaMemcpyToArray(flat, 40, 1, host, 8, kIn));
  COPY(cudaMemcpyToArray(flat, 0, 0, host, 0, kOut));
  COPY(cudaMemcpyToArray(flat, 0, 0, host, 8, kOut));
  COPY(cudaMemcpyToArray(nullptr, 0, 0, host, 8, kIn));
  COPY(cudaMemcpyToArrayAsync(row, 8, 0, device, 56, kWithin));
  COPY(cudaMemcpyToArray(volume, 0, 0, host, 80, kIn));
  COPY(cudaMemcpyToArray(volume, 0, 0, host, 96, kIn));
  COPY(cudaMemcpyFromArray(host, flat, 8, 1, 100, kOut));
  COPY(cudaMemcpyFromArrayAsync(device, bytes, 3, 1, 50, kWithin));
  COPY(cudaMemcpyArrayToArray(bytes, 4, 1, flat, 8, 1, 72));
  COPY(cudaMemcpyArrayToArray(row, 0, 0, flat, 8, 1, 72));
  const cudaPitchedPtr memory = {host, 40, 10, 7}, remote = {device, 64, 16, 4};
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.dstPos = {1, 2, 3}, p.srcPos = {4, 1, 2});
  COPY_3D(p.srcArray = volume, p.dstPtr = remote, p.dstPos = {3, 2, 3}, p.srcPos = {2, 1, 2});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.dstPos = {3, 0, 0});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.dstPos = {0, 4, 0});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.dstPos = {0, 0, 5});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPos = {36, 0, 0});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPos = {0, 6, 0});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.pitch = 4);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.ysize = 1);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.ysize = 0);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.ysize = 1, p.extent.depth = 1);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.pitch = 4, p.extent = {2, 1, 1});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.ysize = 0, p.extent.depth = 1);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.pitch = 0, p.extent = {2, 1, 1});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.pitch = 0, p.extent = {2, 2, 1});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.srcPtr.pitch = 1, p.extent = {2, 1, 1});
  COPY_3D(p.dstArray = row, p.srcPtr = {host, 64, 16, 0}, p.extent = {16, 1, 1});
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.kind = cudaMemcpyHostToHost);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.dstPtr = remote);
  COPY_3D(p.dstArray = volume, p.srcPtr = memory, p.extent.depth = 0);
  COPY_3D(p.dstArray = volume);
  COPY_3D(p.dstArray = flat, p.srcPtr = memory);
  COPY_3D(p.dstArray = layers, p.srcPtr = memory, p.extent = {3, 1, 2}, p.dstPos = {1, 0, 1});
  COPY_3D(p.dstArray = layers, p.srcPtr = memory, p.extent = {3, 0, 2});
  COPY_3D(p.dstArray = flat, p.srcArray = volume, p.extent.depth = 1, p.srcPos = {1, 1, 4});
  COPY_3D(p.dstArray = flat, p.srcArray = bytes, p.extent.depth = 1);
  COPY_3D(p.dstPtr = remote, p.srcPtr = memory, p.srcPos = {1, 2, 3}, p.dstPos = {3, 2, 1});
  COPY_3D(p.dstPtr = remote, p.srcPtr = memory, p.extent = {41, 2, 2});
  COPY_3D(p.dstPtr = remote, p.srcPtr = memory, p.extent = {4, 5, 2});
  COPY_3D(p.dstPtr = remote, p.srcPtr = memory, p.kind = cudaMemcpyKind(7));
  COPY((p.dstArray = volume, p.srcPtr = remote, cudaMemcpy3DAsync(&p)));
  cudaMemcpy3DPeerParms peer = {};
  peer.srcArray = volume, peer.dstPtr = remote, peer.extent = {2, 3, 2};
  COPY(cudaMemcpy3DPeer(&peer));
  COPY((peer.dstDevice = 99, cudaMemcpy3DPeerAsync(&peer)));
  COPY(cudaMemset3D(remote, 9, {5, 3, 2}));
  COPY(cudaMemset3DAsync(remote, 9, {65, 3, 2}));
  COPY(cudaMemset3D(remote, 9, {5, 5, 2}));
  COPY(cudaMemset3D(remote, 9, {5, 5, 1}));
  COPY(cudaMemset3D({device, 64, 0, 0}, 9, {5, 5, 1}));
  SHOW(cudaMemcpy3D(nullptr));
}

void getters(cudaResourceDesc resource, cudaTextureDesc how, const cudaResourceViewDesc* view) {
  cudaTextureObject_t texture = 0;
  printf("create %d", cudaCreateTextureObject(&texture, &resource, &how, view));
  cudaResourceDesc r = {};
  cudaResourceViewDesc v = {};
  cudaTextureDesc t = {};
  printf(" resource %d", cudaGetTextureObjectResourceDesc(&r, texture));
  printf(" type %d same %d", r.resType, r.res.linear.devPtr == resource.res.linear.devPtr);
  if (r.resType >= cudaResourceTypeLinear) printf(" size %zu", r.res.linear.sizeInBytes);
  printf(" view %d", cudaGetTextureObjectResourceViewDesc(&v, texture));
  if (view) printf(" %d %zu %zu %zu", v.format, v.width, v.height, v.depth);
  printf(" texture %d", cudaGetTextureObjectTextureDesc(&t, texture));
  printf(" %d %d %d, %d %d %d, %g, %d %u %d, %g %g %g, %d %d\n", t.addressMode[0], t.addressMode[1],
         t.addressMode[2], t.filterMode, t.readMode, t.sRGB, t.borderColor[1], t.normalizedCoords,
         t.maxAnisotropy, t.mipmapFilterMode, t.mipmapLevelBias, t.minMipmapLevelClamp,
         t.maxMipmapLevelClamp, t.disableTrilinearOptimization, t.seamlessCubemap);
  cudaDestroyTextureObject(texture);
}

void objects() {
  SHOW(texture_of(over(cudaArray_t())));
  SHOW(texture_of(over(cudaMipmappedArray_t())));
  SHOW(texture_of({cudaResourceType(4)}));
  SHOW(texture_of(linear(nullptr, 64)));
  SHOW(texture_of(linear(nullptr, 0)));
  SHOW(texture_of(linear(device, 0)));
  SHOW(texture_of(linear(device, 6)));
  for (const int skip : {4, 16, 32, 256, 512}) {
    SHOW(texture_of(linear(device + skip, 64)));
    SHOW(texture_of(pitched(device + skip, 4, 4, 64)));
    SHOW(texture_of(pitched(device, 1, 4, skip)));
  }
  SHOW(texture_of(linear(device, 1 << 26)));
  SHOW(texture_of(linear(device, size_t(1) << 33)));
  SHOW(texture_of(pitched(nullptr, 4, 4, 64)));
  SHOW(texture_of(pitched(device, 0, 4, 64)));
  SHOW(texture_of(pitched(device, 4, 0, 64)));
  SHOW(texture_of(pitched(device, 17, 4, 64)));
  SHOW(texture_of(pitched(device, 4, 65000, 32)));
  SHOW(texture_of(pitched(device, 4, 65001, 32)));
  SHOW(texture_of(pitched(device, 4, 65537, 32)));
  SHOW(texture_of(pitched(device, 131073, 1, 1 << 20)));
  SHOW(texture_of(pitched(device, 4, 1, 1 << 21)));
  SHOW(texture_of(over(flat), {{cudaTextureAddressMode(4)}}));
  SHOW(texture_of(over(flat), {{}, cudaTextureFilterMode(2)}));
  SHOW(texture_of(over(flat), {{}, {}, cudaTextureReadMode(2)}));
  SHOW(surface_of(linear(device, 64)));
  SHOW(surface_of(over(cudaArray_t())));
  cudaResourceDesc resource = over(flat);
  cudaTextureDesc how = {};
  cudaTextureObject_t texture;
  SHOW(cudaCreateTextureObject(nullptr, &resource, &how, nullptr));
  SHOW(cudaCreateTextureObject(&texture, nullptr, &how, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &resource, nullptr, nullptr));
  SHOW(cudaCreateSurfaceObject(nullptr, &resource));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaDestroySurfaceObject(0));
  SHOW(cudaGetTextureObjectTextureDesc(&how, 0));
  SHOW(cudaGetSurfaceObjectResourceDesc(&resource, 0));
  SHOW(cudaCreateTextureObject(&texture, &(resource = over(flat)), &(how = {}), nullptr));
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(texture));

  const cudaResourceViewDesc views[] = {{cudaResViewFormatNone, 8, 6},
                                        {cudaResViewFormatUnsignedChar4, 8, 6},
                                        {cudaResViewFormatHalf2, 8, 6},
                                        {cudaResViewFormatFloat2, 8, 6},
                                        {cudaResViewFormatFloat2, 4, 6},
                                        {cudaResViewFormatFloat1, 4, 6},
                                        {cudaResViewFormatFloat1},
                                        {cudaResViewFormatFloat1, 8, 6, 1},
                                        {cudaResViewFormatFloat1, 8, 6, 0, 0, 1},
                                        {cudaResViewFormatFloat1, 8, 6, 0, 0, 0, 0, 1}};
  for (const auto& view : views) SHOW(texture_of(over(flat), {}, &view));
  SHOW(texture_of(linear(device, 64), {}, views));
  for (const unsigned last : {0, 1, 2, 3}) {
    for (const size_t depth : {2, 3}) {
      const cudaResourceViewDesc view = {cudaResViewFormatFloat1, 8, 0, depth, 0, 0, 1, last};
      SHOW(texture_of(over(layers), {}, &view));
    }
  }
  how = {{cudaAddressModeWrap, cudaAddressModeMirror, cudaAddressModeBorder}, cudaFilterModeLinear};
  how.borderColor[1] = 0.3f, how.maxAnisotropy = 40, how.mipmapFilterMode = cudaFilterModeLinear;
  how.mipmapLevelBias = 0.3f, how.minMipmapLevelClamp = 1.1f, how.maxMipmapLevelClamp = 99;
  how.sRGB = how.disableTrilinearOptimization = 1;
  cudaTextureDesc seamless = {};
  seamless.seamlessCubemap = 1;
  SHOW(texture_of(over(flat), seamless));
  SHOW(texture_of(linear(device, 64), seamless));
  getters(over(make(kFloat, {4, 4, 6}, cudaArrayCubemap)), seamless, nullptr);
  size_t width = 0;
  SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&width, &kFloat, 0));
  SHOW(width >= 1 << 28);
  const cudaArray_t cubes = make(kFloat, {4, 4, 18}, cudaArrayCubemap | cudaArrayLayered);
  for (const unsigned last : {17, 18, 19}) {
    const cudaResourceViewDesc view = {cudaResViewFormatFloat1, 4, 4, 18, 0, 0, 0, last};
    SHOW(texture_of(over(cubes), {}, &view));
  }
  getters(over(flat), {}, nullptr);
  getters(over(flat), how, nullptr);
  getters(over(flat), {}, views + 1);
  getters(over(bytes), {{}, {}, cudaReadModeNormalizedFloat}, nullptr);
  getters(linear(device, 66), {}, nullptr);
  getters(pitched(device, 3, 4, 64), how, nullptr);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&device, 4 << 20);
  formats();
  shapes();
  levels({13, 5, 0}, 99, 0), levels({4, 2, 9}, 99, 0), levels({4, 0, 9}, 99, cudaArrayLayered);
  levels({2, 2, 6}, 99, cudaArrayCubemap), levels({8}, 0, 0), levels({8}, 2, 2);
  copies();
  objects();
}
