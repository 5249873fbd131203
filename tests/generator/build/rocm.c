/* A stand-in for the ROCm runtime, libhsa-runtime64.so.1. Its agents are a processor and, if
 * MOCK_AMD_ARCHITECTURE is not empty, a GPU of that architecture. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROCESSOR, GPU }; /* both an agent's handle and its kind */
enum { AGENT_NAME = 0, AGENT_KIND = 17, NAME_SIZE = 64 };

static const char *architecture(void) {
  const char *value = getenv("MOCK_AMD_ARCHITECTURE");
  return value ? value : "";
}

int hsa_init(void) {
  return 0;
}

int hsa_shut_down(void) {
  return 0;
}

int hsa_iterate_agents(int (*visit)(uint64_t agent, void *context), void *context) {
  const int code = visit(PROCESSOR, context);
  return code || !*architecture() ? code : visit(GPU, context);
}

int hsa_agent_get_info(uint64_t agent, int attribute, void *value) {
  if (attribute == AGENT_KIND)
    *(int *)value = (int)agent;
  else if (agent == PROCESSOR)
    snprintf(value, NAME_SIZE, "Mock processor");
  else
    snprintf(value, NAME_SIZE, "%s", attribute == AGENT_NAME ? architecture() : "Mock Instinct");
  return 0;
}
