// Stands in for libcuda and NVML. The environment describes the machine:
//   STANDIN_GPUS     architectures in PCI order, such as "61 86"
//   STANDIN_VERSION  the driver's CUDA version, such as 12020
//   STANDIN_FAULT    "stub", "mismatch" or "mig"
//   STANDIN_STARTS   a file that gets the process id of each cuInit
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int visible[16], num_visible = -1;

static int fault(const char* name) {
  const char* set = getenv("STANDIN_FAULT");
  return set && !strcmp(set, name);
}

static int machine(int* archs) {
  char* text = getenv("STANDIN_GPUS");
  int count = 0;
  while (text && (archs[count] = (int)strtol(text, &text, 10))) ++count;
  return count;
}

static int newest_first(const void* a, const void* b) { return *(const int*)b - *(const int*)a; }

int cuDriverGetVersion(int* version) {
  if (fault("stub")) return 34;
  *version = atoi(getenv("STANDIN_VERSION"));
  return 0;
}

int cuInit(unsigned flags) {
  FILE* log = fopen(getenv("STANDIN_STARTS"), "a");
  fprintf(log, "%d\n", getpid());
  fclose(log);
  if (flags) return 1;
  if (fault("stub")) return 34;
  if (fault("mismatch")) return 803;
  int pci[16], order[16];
  const int count = machine(pci);
  memcpy(order, pci, sizeof pci);
  if (!getenv("CUDA_DEVICE_ORDER")) qsort(order, count, sizeof(int), newest_first);
  const char* selection = getenv("CUDA_VISIBLE_DEVICES");
  char list[256];
  snprintf(list, sizeof list, "%s", selection ? selection : "0,1,2,3,4,5,6,7");
  num_visible = 0;
  for (char* word = strtok(list, ","); word; word = strtok(NULL, ",")) {
    int index;
    const int by_uuid = sscanf(word, "GPU-%d", &index) == 1;
    if ((!by_uuid && sscanf(word, "%d", &index) != 1) || index < 0 || index >= count) break;
    visible[num_visible++] = (by_uuid ? pci : order)[index];
  }
  return num_visible ? 0 : 100;
}

int cuDeviceGetCount(int* count) {
  *count = num_visible;
  return num_visible < 0 ? 3 : 0;
}

int cuDeviceGet(int* device, int index) {
  *device = visible[index];
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  return snprintf(name, size, "Card %d", device) < 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = attribute == 75 ? device / 10 : device % 10;
  return 0;
}

int nvmlInit_v2(void) { return fault("mismatch") ? 18 : 0; }
int nvmlShutdown(void) { return 0; }

int nvmlDeviceGetCount_v2(int* count) {
  int archs[16];
  *count = machine(archs);
  return 0;
}

// A handle is 1000 * index + architecture.
int nvmlDeviceGetHandleByIndex_v2(unsigned index, long* handle) {
  int archs[16];
  machine(archs);
  *handle = 1000L * index + archs[index];
  return 0;
}

int nvmlDeviceGetName(long handle, char* name, unsigned size) {
  return cuDeviceGetName(name, size, handle % 1000);
}

int nvmlDeviceGetUUID(long handle, char* uuid, unsigned size) {
  return snprintf(uuid, size, "GPU-%ld-abcd", handle / 1000) < 0;
}

int nvmlDeviceGetCudaComputeCapability(long handle, int* major, int* minor) {
  *major = handle % 1000 / 10;
  *minor = handle % 10;
  return 0;
}

int nvmlDeviceGetMigMode(long handle, unsigned* current, unsigned* pending) {
  *current = *pending = handle && fault("mig");
  return 0;
}
