/* How a model will be solved: what its kernels and its solver must agree on. */
#ifndef POISSON_PLAN_H
#define POISSON_PLAN_H

#include "apps/poisson/solve.h"
#include "apps/problem/nodes.h"

#include <kerf/operator.h>

/* The physics of the equation, of multigrid's levels, and of all else that is integrated. */
#define POISSON_OPERATOR "poisson"
#define POISSON_CYCLE "poisson_cycle"
#define POISSON_TERMS "poisson_terms"

typedef struct {
  const char *geometry;     /* the operators' knob */
  const char *own_geometry; /* the cheapest that is not stored */
  bool varies;              /* a coefficient, mass or velocity is a function */
  bool has_mass, has_robin, has_flux, has_dirichlet;
  bool fixed_values_vary; /* from one right side to the next */
  bool single_cycle;
} poisson_plan;

/* Collective. */
kerf_status poisson_plan_make(const poisson_model *model, poisson_plan *plan, kerf_error *error);

/* Chebyshev's degree on a level. */
int poisson_smoothing(const poisson_model *model, int order);

#endif
