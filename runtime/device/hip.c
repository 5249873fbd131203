/* An AMD GPU as a device, through the HIP runtime (5.2 or later) or its emulator. */
#include <hip/hip_runtime_api.h>

#define GPU(name) hip##name
#define GPU_RUNTIME "HIP"
#define gpu_pin(memory, bytes) hipHostMalloc(memory, bytes, hipHostMallocDefault)
#define gpu_unpin hipHostFree
typedef hipDeviceProp_t gpu_properties;

#include "gpu.h"
