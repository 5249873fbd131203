/* The elements of a problem, and nodal values on them. */
#include "apps/maxwell/problem.h"

#include <string.h>

void maxwell_combine(int rows, int columns, const double *matrix, double (*values)[6],
                     double (*out)[6]) {
  for (int i = 0; i < rows; i++) {
    double sum[6] = {0};
    for (int j = 0; j < columns; j++)
      for (int c = 0; c < 6; c++)
        sum[c] += matrix[i * columns + j] * values[j][c];
    memcpy(out[i], sum, sizeof sum);
  }
}

kerf_status maxwell_interpolate(const kerf_element *element, maxwell_function *function,
                                const void *context, double (*values)[6], kerf_error *error) {
  double room[element->sample_count][6], (*samples)[6] = element->from_samples ? room : values;
  for (int i = 0; i < element->sample_count; i++)
    KERF_TRY(function(context, element->samples[i], samples[i], error));
  if (element->from_samples)
    maxwell_combine(element->node_count, element->sample_count, element->from_samples, samples,
                    values);
  return KERF_OK;
}

kerf_status maxwell_elements_create(unsigned shape_set, int order, maxwell_elements *elements,
                                    kerf_error *error) {
  *elements = (maxwell_elements){0};
  for (int shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (shape_set >> shape & 1)
      KERF_TRY(kerf_element_create(kerf_shapes[shape].name, order, &elements->of[shape], error));
  return KERF_OK;
}

void maxwell_elements_destroy(const maxwell_elements *elements) {
  for (int shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    kerf_element_destroy(elements->of[shape]);
}
