/* Graphs: what was queued on a stream, kept to be queued again. */
#include "emulator.h"

#include <stdlib.h>
#include <string.h>

typedef struct node {
  struct node *next;
  void (*run)(const void *task);
  size_t size;
  max_align_t task[];
} node;

struct CUgraph_st {
  node *first, **end;
  int owners;
};

cudaError_t kerf_capture_push(cudaGraph_t graph, void (*run)(const void *task), const void *task,
                              size_t size) {
  node *made = malloc(sizeof *made + size);
  if (!made)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for a graph");
  *made = (node){.run = run, .size = size};
  memcpy(made->task, task, size);
  *graph->end = made;
  graph->end = &made->next;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  cudaGraph_t *graph = kerf_stream_capture(stream);
  if (*graph || !stream || mode != cudaStreamCaptureModeRelaxed)
    return kerf_emulator_fail(cudaErrorInvalidValue, "this stream cannot begin such a capture");
  *graph = calloc(1, sizeof **graph);
  if (!*graph)
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for a graph");
  **graph = (struct CUgraph_st){.end = &(*graph)->first, .owners = 1};
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  *graph = *kerf_stream_capture(stream);
  *kerf_stream_capture(stream) = NULL;
  return *graph ? cudaSuccess : kerf_emulator_fail(cudaErrorInvalidValue, "no capture has begun");
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *replay, cudaGraph_t graph,
                                          unsigned long long flags) {
  if (flags != 0)
    return kerf_emulator_fail(cudaErrorInvalidValue, "the flags of graphs are not emulated");
  graph->owners++;
  *replay = graph;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t replay, cudaStream_t stream) {
  cudaError_t code = cudaSuccess;
  for (const node *each = replay->first; each && code == cudaSuccess; each = each->next)
    code = kerf_stream_push(stream, each->run, each->task, each->size);
  return code;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  if (--graph->owners > 0)
    return cudaSuccess;
  for (node *each; (each = graph->first); free(each))
    graph->first = each->next;
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t replay) {
  return cudaGraphDestroy(replay);
}
