// Prints what surfaces read and write, in and out of range. With an argument, makes one fault.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>

enum Shape { k1D, k2D, k3D, k1DLayered, k2DLayered, kCubemap, kCubemapLayered };
struct Access {
  Shape shape;
  int x, y, z;
  cudaSurfaceBoundaryMode mode;
};

template <class T>
__global__ void load(cudaSurfaceObject_t s, Access a, T* out) {
  if (a.shape == k1D) *out = surf1Dread<T>(s, a.x, a.mode);
  if (a.shape == k2D) surf2Dread(out, s, a.x, a.y, a.mode);
  if (a.shape == k3D) *out = surf3Dread<T>(s, a.x, a.y, a.z, a.mode);
  if (a.shape == k1DLayered) *out = surf1DLayeredread<T>(s, a.x, a.z, a.mode);
  if (a.shape == k2DLayered) surf2DLayeredread(out, s, a.x, a.y, a.z, a.mode);
  if (a.shape == kCubemap) *out = surfCubemapread<T>(s, a.x, a.y, a.z, a.mode);
  if (a.shape == kCubemapLayered) *out = surfCubemapLayeredread<T>(s, a.x, a.y, a.z, a.mode);
}

template <class T>
__global__ void store(cudaSurfaceObject_t s, Access a, T value) {
  if (a.shape == k1D) surf1Dwrite(value, s, a.x, a.mode);
  if (a.shape == k2D) surf2Dwrite(value, s, a.x, a.y, a.mode);
  if (a.shape == k3D) surf3Dwrite(value, s, a.x, a.y, a.z, a.mode);
  if (a.shape == k1DLayered) surf1DLayeredwrite(value, s, a.x, a.z, a.mode);
  if (a.shape == k2DLayered) surf2DLayeredwrite(value, s, a.x, a.y, a.z, a.mode);
  if (a.shape == kCubemap) surfCubemapwrite(value, s, a.x, a.y, a.z, a.mode);
  if (a.shape == kCubemapLayered) surfCubemapLayeredwrite(value, s, a.x, a.y, a.z, a.mode);
}

struct Surface {
  cudaSurfaceObject_t object;
  cudaArray_t array;
  cudaExtent size;
  unsigned short data[5 * 5 * 12 * 2];

  explicit Surface(Shape shape) {
    const cudaExtent sizes[] = {{5},       {5, 3},    {5, 3, 2}, {5, 0, 2},
                                {5, 3, 2}, {5, 5, 6}, {5, 5, 12}};
    const unsigned flags[] = {0, 0, 0, 1, 1, 4, 5};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<ushort2>();
    cudaMalloc3DArray(&array, &format, size = sizes[shape],
                      flags[shape] | cudaArraySurfaceLoadStore);
    size.height += !size.height, size.depth += !size.depth;
    cudaResourceDesc resource = {};
    resource.res.array.array = array;
    cudaCreateSurfaceObject(&object, &resource);
  }
  void copy(bool in) {
    for (unsigned i = 0; i < sizeof data / 2; ++i) data[i] = i + 1;
    cudaMemcpy3DParms copy = {};
    (in ? copy.dstArray : copy.srcArray) = array;
    (in ? copy.srcPtr : copy.dstPtr) = {data, 20, 5, size.height};
    copy.extent = size, copy.kind = cudaMemcpyDefault;
    cudaMemcpy3D(&copy);
  }
};

void* result;

// The first and last 16 bits that were read, and the first and last places that were written.
template <class T>
void touch(Surface& surface, Access access) {
  unsigned short words[8] = {};
  surface.copy(true);
  load<<<1, 1>>>(surface.object, access, static_cast<T*>(result));
  cudaMemcpy(words, result, sizeof(T), cudaMemcpyDeviceToHost);
  T value;
  memset(&value, 0xee, sizeof value);
  store<<<1, 1>>>(surface.object, access, value);
  surface.copy(false);
  unsigned first = 0, last = 0;
  for (unsigned i = 1; i <= sizeof surface.data / 2; ++i) {
    if (surface.data[i - 1] != i) last = i, first += first ? 0 : i;
  }
  printf(" %u-%u/%u-%u", words[0], words[(sizeof(T) - 1) / 2], first, last);
}

template <class T>
void along_a_row(Surface& surface, cudaSurfaceBoundaryMode mode) {
  printf("%zu bytes, mode %d:", sizeof(T), mode);
  for (const int i : {-1, 0, 1, 2, 4, 5, 9, 10, 19, 20, 1 << 20}) {
    touch<T>(surface, {k2D, i * int(sizeof(T)), 1, 0, mode});
  }
  puts("");
}

int main(int count, char** words) {
  cudaMalloc(&result, 16);
  if (count > 1) {
    const Access faults[] = {
        {k2D, 20, 0, 0, cudaBoundaryModeTrap},       {k2D, 0, -1, 0, cudaBoundaryModeTrap},
        {k2DLayered, 0, 0, 2, cudaBoundaryModeTrap}, {k2D, 2, 0, 0, cudaBoundaryModeTrap},
        {k2D, 2, 0, 0, cudaBoundaryModeZero},        {k2D, 22, 0, 0, cudaBoundaryModeClamp}};
    const Access access = faults[atoi(words[1]) / 2];
    const Surface surface(access.shape);
    if (atoi(words[1]) % 2) {
      store<<<1, 1>>>(surface.object, access, 1.f);
    } else {
      load<<<1, 1>>>(surface.object, access, static_cast<float*>(result));
    }
    printf("%d\n", cudaDeviceSynchronize());
    return 0;
  }
  for (int shape = k1D; shape <= kCubemapLayered; ++shape) {
    Surface surface{Shape(shape)};
    printf("shape %d:", shape);
    touch<int>(surface, {Shape(shape), 8, 2, 1, cudaBoundaryModeTrap});
    puts("");
    for (const auto mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp}) {
      for (const int z : {-1, 1, 2, 7, 12, 65537}) {
        printf("  mode %d z %d:", mode, z);
        for (const int y : {-1, 2, 5}) {
          for (const int x : {-4, 16, 20}) touch<float>(surface, {Shape(shape), x, y, z, mode});
        }
        puts("");
      }
    }
  }
  Surface surface(k2D);
  for (const auto mode : {cudaBoundaryModeZero, cudaBoundaryModeClamp}) {
    along_a_row<unsigned char>(surface, mode), along_a_row<short>(surface, mode);
    along_a_row<uchar4>(surface, mode), along_a_row<float2>(surface, mode);
    along_a_row<int4>(surface, mode);
  }
  cudaResourceDesc resource;
  printf("%d", cudaGetSurfaceObjectResourceDesc(&resource, surface.object));
  printf(" %d", resource.res.array.array == surface.array);
  printf(" %d\n", cudaDeviceSynchronize());
}
