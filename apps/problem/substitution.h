/* A direct solver's factors, as the preconditioner of a matrix-free operator. */
#ifndef PROBLEM_SUBSTITUTION_H
#define PROBLEM_SUBSTITUTION_H

#include "apps/case/case.h"

#include <kerf/direct.h>

/* Collective. Analyses the matrix, into memory of the operator's context. *factors must be
 * factorised before `made` runs. That leaves zero wherever free[entry], which it borrows, is 0. The
 * file is for messages. */
kerf_status problem_substitution_create(const case_file *file, const kerf_operator *op,
                                        const kerf_direct_spec *spec, const double *free,
                                        kerf_direct **factors, kerf_linear *made,
                                        kerf_error *error);

#endif
