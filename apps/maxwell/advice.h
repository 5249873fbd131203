/* Warnings about a case that can run, but will probably not give what its author wants. */
#ifndef MAXWELL_ADVICE_H
#define MAXWELL_ADVICE_H

#include "apps/maxwell/model.h"

/* Appends to model->warnings. */
void maxwell_advise(maxwell_model *model);

#endif
