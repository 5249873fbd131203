/* An NVIDIA GPU as a device, through the CUDA runtime (11.4 to 13) or its emulator. */
#include <cuda_runtime_api.h>

#define GPU(name) cuda##name
#define GPU_RUNTIME "CUDA"
#define gpu_pin cudaMallocHost
#define gpu_unpin cudaFreeHost
typedef struct cudaDeviceProp gpu_properties;

#include "gpu.h"
