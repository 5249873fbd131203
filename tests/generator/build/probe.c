/* The main of the programs that the tests of the cache link. */
#include <kerf/device.h>
#include <stdio.h>

int probe_answer(void);

int main(void) {
  kerf_device_close(NULL); /* so that the adapter must link */
  printf("%s %d\n", kerf_kernels_target, probe_answer());
  return 0;
}
