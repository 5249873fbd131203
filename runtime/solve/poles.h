/* The poles of one narrow band, with errors. The series is fitted three times: whole, without its
 * end and without its start. What is in the signal stays put, and what describes noise moves.
 *
 * Units are as in subband.h, so the Fourier resolution is a distance of 2 pi between poles. */
#ifndef SOLVE_POLES_H
#define SOLVE_POLES_H

#include "runtime/solve/subband.h"

/* A term a_c exp(place t) of the signal. */
typedef struct {
  double complex place; /* -decay + 2 pi i frequency */
  double amplitude;     /* the 2-norm of a_c */
  double error;         /* of place */
} kerf_pole;

/* A pole that decays faster than this is too brief to be measured in the record. */
enum { KERF_POLE_DECAY_LIMIT = 40 };

typedef struct {
  double centre, reach; /* poles are wanted at frequencies within reach of centre */
  double weakest;       /* a band with nothing as strong as this is not worth fitting */
} kerf_pole_search;

/* The result and all scratch space are in memory of pool. */
kerf_status kerf_poles_find(kerf_pool *pool, const kerf_subbands *bands,
                            const kerf_pole_search *search, kerf_pole **poles, int *count,
                            kerf_error *error);

#endif
