/* The one kernel of the adapter suite, written once for each kind of device. */
#ifndef TESTS_DEVICE_ADD_H
#define TESTS_DEVICE_ADD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* y[i] += x[i] over the range, where the slots are y and x. */
int test_add(void *const *slots, int64_t begin, int64_t end, void *stream);

#ifdef __cplusplus
}
#endif

#endif
