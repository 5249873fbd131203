/* What the files that call MPI share. */
#ifndef RUNTIME_COMM_WORLD_H
#define RUNTIME_COMM_WORLD_H

#include <kerf/comm.h>
#include <mpi.h>

/* Waits for a request, while rank 0 listens for the failure of another rank. */
void kerf_comm_wait(MPI_Request *request);

/* For a loop that polls requests itself. It does not return once a failure has been heard. */
void kerf_comm_listen(void);

/* Whether the job will end by an abort, so that a collective call might never return. */
bool kerf_comm_is_abandoned(void);

#endif
