/* Linked beside the HIP emulator, this makes library.c generate HIP. */
#include "tests/runtime/operator/library.h"

bool library_emulates_hip(void) {
  return true;
}
