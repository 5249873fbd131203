/* An NVIDIA GPU as a device, through the CUDA runtime (11.4 to 13) or its emulator. */
#include <cuda_runtime_api.h>

#define GPU(name) cuda##name
#define GPU_RUNTIME "CUDA"
#define gpu_pin cudaMallocHost
#define gpu_unpin cudaFreeHost
typedef struct cudaDeviceProp gpu_properties;

/* Version 13 gave these an argument for the data of edges, of which kerf has none. */
#if CUDART_VERSION >= 13000
#define cudaStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count)                       \
  cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, NULL, count)
#define cudaGraphAddDependencies(graph, from, to, count)                                           \
  cudaGraphAddDependencies(graph, from, to, NULL, count)
#define cudaGraphRemoveDependencies(graph, from, to, count)                                        \
  cudaGraphRemoveDependencies(graph, from, to, NULL, count)
#endif

#include "gpu.h"
