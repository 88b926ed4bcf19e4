// Graphs and stream capture, in CUDA 13's spelling.
#include <thread>

#include "show.h"

__device__ int number, table[4];
int *device, *host;
cudaStream_t first, second;
cudaEvent_t event, other_event;
cudaGraph_t graph;
cudaGraphExec_t executable;

// The digits of `number` tell what ran, and in which order.
__global__ void append(int digit) { number = 10 * number + digit; }
__global__ void append_from(const int* digit) { number = 10 * number + *digit; }
__global__ void store(int* to, int value) { to[threadIdx.x] = value; }
__global__ void until_thousand(cudaGraphConditionalHandle handle) {
  number = 10 * number + 7;
  cudaGraphSetConditional(handle, number < 1000);
}
void count(void* calls) { ++*static_cast<int*>(calls); }

int digits() {
  int value = -1, zero = 0;
  DO(cudaDeviceSynchronize());
  DO(cudaMemcpyFromSymbol(&value, number, 4));
  DO(cudaMemcpyToSymbol(number, &zero, 4));
  return value;
}
int launched(int times = 1) {
  while (times--) DO(cudaGraphLaunch(executable, first));
  return digits();
}
void instantiate(unsigned long long flags = 0) {
  if (executable) DO(cudaGraphExecDestroy(executable));
  DO(cudaGraphInstantiate(&executable, graph, flags));
}
void begin(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
  DO(cudaStreamBeginCapture(first, mode));
}
cudaError_t end() { return cudaStreamEndCapture(first, &graph); }
void follow(cudaStream_t waiter, cudaStream_t stream) {
  DO(cudaEventRecord(event, stream));
  DO(cudaStreamWaitEvent(waiter, event));
}
void show_shape() {
  cudaGraphNode_t nodes[16];
  size_t count = 16, edges, roots;
  DO(cudaGraphGetNodes(graph, nodes, &count));
  DO(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  DO(cudaGraphGetRootNodes(graph, nullptr, &roots));
  printf("%zu edges, %zu roots, types", edges, roots);
  for (size_t i = 0; i < count; ++i) {
    cudaGraphNodeType type;
    DO(cudaGraphNodeGetType(nodes[i], &type));
    printf(" %d", type);
  }
  puts("");
}
cudaKernelNodeParams call(void* kernel, void** arguments) {
  return {kernel, 1, 1, 0, arguments, nullptr};
}
cudaGraphNode_t add_digit(cudaGraph_t to, int digit, cudaGraphNode_t after = nullptr) {
  void* arguments[] = {&digit};
  const auto params = call((void*)append, arguments);
  cudaGraphNode_t node = nullptr;
  DO(cudaGraphAddKernelNode(&node, to, after ? &after : nullptr, after != nullptr, &params));
  return node;
}

void explicit_nodes() {
  DO(cudaGraphCreate(&graph, 0));
  const cudaGraphNode_t late = add_digit(graph, 3), early = add_digit(graph, 1),
                        middle = add_digit(graph, 2, early);
  DO(cudaGraphAddDependencies(graph, &middle, &late, nullptr, 1));
  TRY(cudaGraphAddDependencies(graph, &middle, &late, nullptr, 1));
  TRY(cudaGraphRemoveDependencies(graph, &early, &late, nullptr, 1));
  show_shape();
  instantiate();
  SHOW(launched(2));

  cudaKernelNodeParams params;
  DO(cudaGraphKernelNodeGetParams(middle, &params));
  SHOW(params.func == (void*)append && *(int*)params.kernelParams[0] == 2);
  int digit = 8;
  void* arguments[] = {&digit};
  params.kernelParams = arguments;
  DO(cudaGraphKernelNodeSetParams(middle, &params));
  SHOW(launched());
  DO(cudaGraphExecKernelNodeSetParams(executable, early, &params));
  DO(cudaGraphNodeSetEnabled(executable, late, 0));
  SHOW(launched());
  cudaGraphExecUpdateResultInfo info;
  DO(cudaGraphExecUpdate(executable, graph, &info));
  SHOW(launched());
  params.blockDim = 2000;
  SHOW(cudaGraphKernelNodeSetParams(middle, &params) != cudaSuccess);
  cudaMemsetParams fill;
  TRY(cudaGraphMemsetNodeGetParams(middle, &fill));

  cudaGraph_t clone;
  cudaGraphNode_t found, child;
  DO(cudaGraphClone(&clone, graph));
  DO(cudaGraphNodeFindInClone(&found, early, clone));
  DO(cudaGraphDestroyNode(found));
  TRY(cudaGraphAddEmptyNode(&found, clone, &late, 1));
  DO(cudaGraphAddChildGraphNode(&child, graph, &late, 1, clone));
  DO(cudaGraphDestroy(clone));
  TRY(cudaGraphExecUpdate(executable, graph, &info));
  SHOW(info.result);
  instantiate();
  SHOW(launched());
  DO(cudaGraphAddDependencies(graph, &child, &early, nullptr, 1));
  cudaGraphExec_t cyclic;
  TRY(cudaGraphInstantiate(&cyclic, graph));
  DO(cudaGraphDestroy(graph));
}

void copies_and_fills() {
  DO(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t nodes[7];
  int calls = 0;
  const cudaMemsetParams fill{device, 8, 0x1234, 2, 3, 2};
  const cudaHostNodeParams function{count, &calls};
  DO(cudaMemset(device, 0, 16));
  DO(cudaGraphAddEventRecordNode(nodes, graph, nullptr, 0, event));
  DO(cudaGraphAddMemsetNode(nodes + 1, graph, nodes, 1, &fill));
  DO(cudaGraphAddMemcpyNodeToSymbol(nodes + 2, graph, nodes + 1, 1, table, device, 16, 0,
                                    cudaMemcpyDeviceToDevice));
  DO(cudaGraphAddMemcpyNodeFromSymbol(nodes + 3, graph, nodes + 2, 1, host, table, 12, 4,
                                      cudaMemcpyDeviceToHost));
  DO(cudaGraphAddHostNode(nodes + 4, graph, nodes + 3, 1, &function));
  DO(cudaGraphAddEventRecordNode(nodes + 5, graph, nodes + 4, 1, other_event));
  TRY(cudaGraphAddMemcpyNode1D(nodes + 6, graph, nullptr, 0, device, host, 1 << 30,
                               cudaMemcpyDefault));
  show_shape();
  instantiate();
  launched(3);
  float milliseconds;
  TRY(cudaEventElapsedTime(&milliseconds, event, other_event));
  printf("%d calls, %x %x %x\n", calls, host[0], host[1], host[2]);
  DO(cudaGraphExecMemcpyNodeSetParams1D(executable, nodes[3], host + 1, device + 3, 4,
                                        cudaMemcpyDeviceToHost));
  launched();
  SHOW(host[1]);
}

void capture(int digit) {
  begin();
  append<<<1, 1, 0, first>>>(digit);
  follow(second, first);
  DO(cudaMemsetAsync(device, 0, 8, first));
  DO(cudaMemcpyAsync(device + 2, host, 4, cudaMemcpyHostToDevice, second));
  follow(first, second);
  const int* from = device + 2;
  void* arguments[] = {&from};
  DO(cudaLaunchKernel(append_from, 1, 1, arguments, 0, first));
  DO(cudaLaunchHostFunc(first, count, host));
  cudaStreamCaptureStatus state;
  DO(cudaStreamIsCapturing(second, &state));
  SHOW(state);
  DO(end());
}

void captures() {
  *host = 0;
  capture(9);
  show_shape();
  SHOW(digits() + *host);
  instantiate();
  SHOW(launched(3));
  capture(5);
  cudaGraphExecUpdateResultInfo info;
  DO(cudaGraphExecUpdate(executable, graph, &info));
  DO(cudaGraphDestroy(graph));
  SHOW(launched());

  begin();
  append<<<1, 1, 0, first>>>(1);
  cudaStreamCaptureStatus state;
  const cudaGraphNode_t* tips;
  size_t count;
  DO(cudaStreamGetCaptureInfo(first, &state, nullptr, &graph, &tips, nullptr, &count));
  cudaGraphNode_t added = add_digit(graph, 2, *tips);
  DO(cudaStreamUpdateCaptureDependencies(first, &added, nullptr, 1,
                                         cudaStreamSetCaptureDependencies));
  append<<<1, 1, 0, first>>>(3);
  append<<<1, 1, 0, second>>>(4);
  DO(cudaEventRecordWithFlags(event, first, cudaEventRecordExternal));
  DO(cudaStreamWaitEvent(first, other_event, cudaEventWaitExternal));
  DO(end());
  show_shape();
  SHOW(digits());
  instantiate();
  SHOW(launched());
}

#define DURING(...) begin(), TRY(__VA_ARGS__), printf("  then %s\n", tried(end()))

cudaError_t launch_on(cudaStream_t stream) {
  store<<<1, 1, 0, stream>>>(device, 1);
  return cudaGetLastError();
}
template <class Call>
cudaError_t on_another_thread(Call call) {
  cudaError_t error;
  std::thread([&] { error = call(); }).join();
  return error;
}

void capture_errors() {
  void* memory;
  cudaGraph_t unused;
  cudaStreamCaptureStatus state;
  cudaStreamCaptureMode relaxed = cudaStreamCaptureModeRelaxed;
  const auto allocate = [&] { return cudaMalloc(&memory, 8); };
  TRY(end());
  TRY(cudaStreamBeginCapture(nullptr, relaxed));
  TRY(cudaEventRecordWithFlags(event, first, cudaEventRecordExternal));
  DURING(cudaStreamBeginCapture(first, relaxed));
  DURING(cudaStreamSynchronize(first));
  DURING(cudaStreamQuery(first));
  DURING(cudaStreamSynchronize(second));
  DURING(cudaDeviceSynchronize());
  DURING((cudaStreamQuery(first), cudaGetLastError(), launch_on(first)));
  DURING(launch_on(nullptr));
  DURING(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
  DURING(cudaMemset(device, 0, 4));
  DURING(cudaStreamIsCapturing(nullptr, &state));
  DURING(cudaMemcpyAsync(device, nullptr, 4, cudaMemcpyDefault, first));
  DURING(cudaStreamAddCallback(first, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  DURING(cudaGraphLaunch(executable, first));
  DURING(allocate());
  DURING(on_another_thread(allocate));
  DURING((cudaThreadExchangeStreamCaptureMode(&relaxed), allocate()));
  DO(cudaThreadExchangeStreamCaptureMode(&relaxed));
  DURING(cudaFree(memory));
  DURING(cudaFreeAsync(memory, first));
  DURING((cudaEventRecord(event, first), cudaEventSynchronize(event)));
  DURING((cudaEventRecord(other_event, second), cudaStreamWaitEvent(first, other_event)));
  DURING((follow(second, first), cudaSuccess));
  DURING((follow(second, first), launch_on(second)));
  DURING((follow(second, first), cudaStreamEndCapture(second, &unused)));
  DURING(on_another_thread(end));
  begin(cudaStreamCaptureModeThreadLocal);
  TRY(on_another_thread(allocate));
  TRY(end());
  std::swap(first, second);
  DURING(launch_on(nullptr));
  DURING(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
  std::swap(first, second);
}

void memory_nodes() {
  int *scratch, *kept;
  begin();
  DO(cudaMallocAsync(&scratch, 4, first));
  DO(cudaMallocAsync(&kept, 4, first));
  store<<<1, 1, 0, first>>>(scratch, 6);
  DO(cudaMemcpyAsync(kept, scratch, 4, cudaMemcpyDefault, first));
  DO(cudaFreeAsync(scratch, first));
  DO(end());
  show_shape();
  cudaGraph_t clone;
  TRY(cudaGraphClone(&clone, graph));
  instantiate();
  launched();
  TRY(cudaGraphLaunch(executable, first));
  TRY(cudaFree(kept));
  instantiate(cudaGraphInstantiateFlagAutoFreeOnLaunch);
  launched(2);
  DO(cudaGraphDestroy(graph));
  DO(cudaGraphExecDestroy(executable));
  executable = nullptr;
  append_from<<<1, 1>>>(kept);
  SHOW(digits());
  TRY(cudaFree(kept));
}

void conditions() {
  for (const auto type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch, cudaGraphCondTypeWhile}) {
    for (unsigned value = 0; value < 3; ++value) {
      DO(cudaGraphCreate(&graph, 0));
      cudaGraphConditionalHandle handle;
      DO(cudaGraphConditionalHandleCreate(&handle, graph, value, cudaGraphCondAssignDefault));
      cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
      params.conditional.handle = handle;
      params.conditional.type = type;
      params.conditional.size = type == cudaGraphCondTypeWhile ? 1 : 2;
      cudaGraphNode_t node;
      DO(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &params));
      const cudaGraph_t* bodies = params.conditional.phGraph_out;
      DO(cudaStreamBeginCaptureToGraph(first, bodies[0], nullptr, nullptr, 0,
                                       cudaStreamCaptureModeGlobal));
      until_thousand<<<1, 1, 0, first>>>(handle);
      DO(cudaStreamEndCapture(first, nullptr));
      if (params.conditional.size > 1) add_digit(bodies[1], 2);
      instantiate();
      printf("condition of type %d and value %u: %d\n", type, value, launched(2));
    }
  }
}

void user_objects() {
  static int destroyed = 0;
  cudaUserObject_t object;
  DO(cudaGraphCreate(&graph, 0));
  add_digit(graph, 1);
  DO(cudaUserObjectCreate(&object, &destroyed, count, 1, cudaUserObjectNoDestructorSync));
  DO(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  instantiate();
  DO(cudaGraphDestroy(graph));
  SHOW(launched() + destroyed);
  DO(cudaGraphExecDestroy(executable));
  // A GPU's driver calls the destructor from a thread of its own.
  for (int i = 0; i < 1000 && !*static_cast<volatile int*>(&destroyed); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  SHOW(destroyed);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  DO(cudaMalloc(&device, 64));
  DO(cudaMallocHost(&host, 64));
  DO(cudaStreamCreate(&first));
  DO(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  DO(cudaEventCreate(&event));
  DO(cudaEventCreate(&other_event));
  explicit_nodes();
  copies_and_fills();
  captures();
  capture_errors();
  memory_nodes();
  conditions();
  user_objects();
  return 0;
}
