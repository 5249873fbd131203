/* Child processes. */
#include "tests/support/support.h"

#include <unistd.h>

static kerf_error error;
static volatile sig_atomic_t interruptions;

static void count_interruption(int number) {
  (void)number;
  interruptions++;
}

/* For long enough that the parent is waiting to hear whether the program has started. */
static void interrupt_parent(sigset_t *blocked) {
  (void)blocked;
  for (int i = 0; i < 10; i++, usleep(5000))
    kill(getppid(), SIGUSR1);
}

START_TEST(a_signal_while_a_child_starts_is_no_failure) {
  int code = 0;
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_interruption}, NULL);
  ASSERT_OK(kerf_process_run_tied((const char *[]){"sh", "-c", "exit 3", NULL}, interrupt_parent,
                                  &code, &error));
  ck_assert_int_eq(code, 3);
  ck_assert_int_gt(interruptions, 0);
}
END_TEST

START_TEST(a_program_that_is_missing_is_named_with_the_cause) {
  const char *const argv[] = {test_path("missing"), NULL};
  int code = 0;
  ck_assert_int_eq(_i ? kerf_process_run_tied(argv, NULL, &code, &error)
                      : kerf_process_run(argv, NULL, &code, &error),
                   KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "missing: No such file");
  ck_assert(!kerf_process_signal(0));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("processes");
  TCase *tests = test_case(suite, "processes");
  tcase_add_test(tests, a_signal_while_a_child_starts_is_no_failure);
  tcase_add_loop_test(tests, a_program_that_is_missing_is_named_with_the_cause, 0, 2);
  return suite;
}
