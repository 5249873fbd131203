/* What the programs that time libkerf share. */
#ifndef PERF_TIMING_H
#define PERF_TIMING_H

#include <kerf/graph.h>
#include <kerf/mesh.h>

/* Of a node of a hexahedron, if those of the order were evenly spaced. */
void lattice_position(const kerf_mesh *mesh, int order, kerf_index cell, int node, double point[3]);

/* Moves a point smoothly, and keeps the cube's walls. */
void bend(double point[3]);

/* Sorts the values. */
double median(double *values, int count);

/* The median seconds of a run, after a warm-up. A sample lasts 50 ms at least. */
kerf_status median_seconds(kerf_context *context, const kerf_graph *graph, double *seconds,
                           kerf_error *error);

/* Reports a failure, releases everything, and gives the exit status. */
int conclude(kerf_status status, kerf_context *context, kerf_mesh *mesh, kerf_error *error);

#endif
