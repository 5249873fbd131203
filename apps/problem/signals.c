/* The signals that stop a run. */
#include "apps/problem/record.h"

#include <signal.h>

static volatile sig_atomic_t caught;

static void note_signal(int number) {
  caught = number;
}

void record_catch_signal(int number) {
  const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(number, &action, NULL);
}

int record_caught_signal(void) {
  return caught;
}

void record_catch_suspension(void) {
  record_catch_signal(SIGTERM);
  record_catch_signal(SIGUSR1);
}

bool record_suspends(int signal) {
  return signal == SIGTERM || signal == SIGUSR1;
}
