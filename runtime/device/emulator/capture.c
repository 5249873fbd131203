/* Graphs: what was queued on a stream, kept to be queued again in an order that its edges allow. */
#include "emulator.h"

#include <stdlib.h>
#include <string.h>

typedef struct edge {
  struct edge *next;
  cudaGraphNode_t from;
} edge;

typedef struct CUgraphNode_st {
  cudaGraph_t graph;
  size_t number;
  struct CUgraphNode_st *previous; /* as they were captured */
  edge *edges;
  uint64_t launches; /* of the graph, when it was last queued */
  /* During a launch: the node that waits for it, and the next of its own edges to look at. */
  struct CUgraphNode_st *waiter;
  const edge *pending;
  void (*run)(const void *task);
  size_t size;
  max_align_t task[];
} node;

struct CUgraph_st {
  node *last, *leader; /* the leader is the one that the next launch hurries */
  uint64_t launches;
  int owners;
};

static cudaError_t out_of_memory(void) {
  return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for a graph");
}

static cudaError_t add_edge(node *from, node *to) {
  edge *made = malloc(sizeof *made);
  if (!made)
    return out_of_memory();
  *made = (edge){to->edges, from};
  to->edges = made;
  return cudaSuccess;
}

cudaError_t kerf_capture_push(cudaGraph_t graph, void (*run)(const void *task), const void *task,
                              size_t size) {
  node *made = malloc(sizeof *made + size), *previous = graph->last;
  if (!made)
    return out_of_memory();
  *made = (node){graph, previous ? previous->number + 1 : 0, previous, .run = run, .size = size};
  memcpy(made->task, task, size);
  graph->last = made;
  return previous ? add_edge(previous, made) : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  cudaGraph_t *graph = kerf_stream_capture(stream);
  if (*graph || !stream || mode != cudaStreamCaptureModeRelaxed)
    return kerf_emulator_fail(cudaErrorInvalidValue, "this stream cannot begin such a capture");
  *graph = calloc(1, sizeof **graph);
  if (!*graph)
    return out_of_memory();
  (*graph)->owners = 1;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  *graph = *kerf_stream_capture(stream);
  *kerf_stream_capture(stream) = NULL;
  return *graph ? cudaSuccess : kerf_emulator_fail(cudaErrorInvalidValue, "no capture has begun");
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                        unsigned long long *id, cudaGraph_t *graph,
                                        const cudaGraphNode_t **ends, size_t *count) {
  *graph = *kerf_stream_capture(stream);
  *status = *graph ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  *id = (uintptr_t)*graph;
  *ends = *graph ? &(*graph)->last : NULL;
  *count = *graph && (*graph)->last;
  return cudaSuccess;
}

static cudaError_t change_edge(cudaGraph_t graph, node *from, node *to, bool adds) {
  if (!from || !to || from->graph != graph || to->graph != graph)
    return kerf_emulator_fail(cudaErrorInvalidValue, "an end of an edge is not in the graph");
  if (from->number >= to->number || graph->owners > 1)
    return kerf_emulator_fail(cudaErrorInvalidValue, "such a change of edges is not emulated");
  edge **link = &to->edges;
  while (*link && (*link)->from != from)
    link = &(*link)->next;
  edge *found = *link;
  if (adds == (found != NULL))
    return kerf_emulator_fail(cudaErrorInvalidValue, "there is %s edge from node %zu to node %zu",
                              adds ? "already an" : "no", from->number, to->number);
  if (adds)
    return add_edge(from, to);
  *link = found->next;
  free(found);
  return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
  cudaError_t code = cudaSuccess;
  for (size_t i = 0; i < count && code == cudaSuccess; i++)
    code = change_edge(graph, from[i], to[i], true);
  return code;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t count) {
  cudaError_t code = cudaSuccess;
  for (size_t i = 0; i < count && code == cudaSuccess; i++)
    code = change_edge(graph, from[i], to[i], false);
  return code;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *replay, cudaGraph_t graph,
                                          unsigned long long flags) {
  if (flags != 0)
    return kerf_emulator_fail(cudaErrorInvalidValue, "the flags of graphs are not emulated");
  graph->owners++;
  *replay = graph;
  return cudaSuccess;
}

/* Gives the node to look at next: `own`, unless this launch has come to it before. */
static node *visit(node *own, node *waiter) {
  if (own->launches == own->graph->launches)
    return waiter;
  own->launches = own->graph->launches;
  own->waiter = waiter;
  own->pending = own->edges;
  return own;
}

/* Queues a node after no more than it follows. A chain may be too long for recursion. */
static cudaError_t hurry(node *goal, cudaStream_t stream) {
  cudaError_t code = cudaSuccess;
  for (node *own = visit(goal, NULL); own && code == cudaSuccess;) {
    const edge *next = own->pending;
    if (next)
      own->pending = next->next;
    else
      code = kerf_stream_push(stream, own->run, own->task, own->size);
    own = next ? visit(next->from, own) : own->waiter;
  }
  return code;
}

/* Later nodes go first, and each leads in turn, so that any missing edge shows in some launch. */
cudaError_t cudaGraphLaunch(cudaGraphExec_t replay, cudaStream_t stream) {
  node *leader = replay->leader ? replay->leader : replay->last;
  if (!leader)
    return cudaSuccess;
  replay->launches++;
  replay->leader = leader->previous;
  cudaError_t code = hurry(leader, stream);
  for (node *each = replay->last; each && code == cudaSuccess; each = each->previous)
    code = hurry(each, stream);
  return code;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  if (--graph->owners > 0)
    return cudaSuccess;
  for (node *each; (each = graph->last); free(each)) {
    graph->last = each->previous;
    for (edge *link; (link = each->edges); free(link))
      each->edges = link->next;
  }
  free(graph);
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t replay) {
  return cudaGraphDestroy(replay);
}
