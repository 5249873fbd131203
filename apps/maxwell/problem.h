/* What defines the Maxwell operator on a mesh. Lengths are in mesh units, times in mesh units over
 * the speed of light, and the vacuum has eps = mu = 1. */
#ifndef MAXWELL_PROBLEM_H
#define MAXWELL_PROBLEM_H

#include "apps/maxwell/case.h"
#include "generator/element/element.h"

#include <kerf/whole.h>

typedef struct {
  double eps, mu, sigma;
} maxwell_medium;

typedef struct {
  const kerf_mesh *mesh;
  const kerf_element *element;
  const maxwell_medium *media;
  const int32_t *materials; /* [cell]: an index into media */
  uint8_t (*walls)[4];      /* as in maxwell_model */
  bool centered;            /* absorbing faces are upwind even so */
  kerf_seams seams;         /* as in maxwell_model */
} maxwell_problem;

#endif
