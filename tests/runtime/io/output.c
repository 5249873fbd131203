/* The output folder, its journal and CSV tables. */
#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <errno.h>
#include <kerf/checkpoint.h>
#include <kerf/csv.h>
#include <kerf/output.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static kerf_error error;

/* The linker sends the library's calls of fcntl here, to play a file system without locks. */
static bool locks_fail;
int __real_fcntl(int file, int command, ...);
int __wrap_fcntl(int file, int command, void *argument) {
  errno = ENOLCK;
  return locks_fail ? -1 : __real_fcntl(file, command, argument);
}

static bool exists(const char *name) {
  return access(test_path(name), F_OK) == 0;
}

static bool is_named(const void *context, const char *name) {
  return strcmp(context, name) == 0;
}

/* Opens the folder "out" for a run that writes one file. */
static kerf_output *start_run(const char *name) {
  kerf_output *output;
  const char *path;
  ASSERT_OK(kerf_output_open(test_path("out"), is_named, name, &output, &error));
  ASSERT_OK(kerf_output_claim(output, name, &path, &error));
  ASSERT_OK(kerf_file_write(path, "ours", 4, &error));
  return output;
}

static void assert_refused(const char *folder, const char *name, const char *reason) {
  kerf_output *output;
  ck_assert_int_eq(kerf_output_check(folder, is_named, name, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, reason);
  ck_assert_int_eq(kerf_output_open(folder, is_named, name, &output, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, reason);
  ck_assert_ptr_null(output);
}

START_TEST(a_run_removes_earlier_files_and_no_others) {
  kerf_output_close(start_run("old.csv"));
  test_write("out/notes.csv", "mine");
  test_write("out/notes.csv.12.part", "mine");
  test_write("out/old.csv.12.part", "a draft");
  kerf_output_close(start_run("new.csv"));
  ck_assert(!exists("out/old.csv") && !exists("out/old.csv.12.part"));
  ck_assert(exists("out/new.csv") && exists("out/notes.csv") && exists("out/notes.csv.12.part"));

  /* A name that kerf has given up is the user's again. */
  test_write("out/old.csv", "mine");
  kerf_output_close(start_run("new.csv"));
  ck_assert_str_eq(test_read(test_path("out/old.csv")), "mine");
}
END_TEST

START_TEST(a_file_of_the_users_is_never_replaced) {
  kerf_output_close(start_run("old.csv"));
  test_write("out/p.csv", "mine");
  assert_refused(test_path("out"), "p.csv", "p.csv is in the way");
  ck_assert(exists("out/old.csv"));

  kerf_output *output = start_run("new.csv");
  const char *path;
  ck_assert_int_eq(kerf_output_claim(output, "p.csv", &path, &error), KERF_BAD_INPUT);
  ck_assert_int_eq(kerf_output_claim(output, "../p.csv", &path, &error), KERF_BAD_INPUT);
  kerf_output_close(output);
  kerf_output_close(start_run("new.csv"));
  ck_assert_str_eq(test_read(test_path("out/p.csv")), "mine");
}
END_TEST

START_TEST(a_folder_in_use_is_refused_and_left_alone) {
  kerf_output *live = start_run("p.csv");
  assert_refused(test_path("out"), "p.csv", "in use by a live run");
  assert_refused(test_path("out/."), "p.csv", "in use by a live run");
  ck_assert(exists("out/p.csv"));
  kerf_output_close(live);
  ASSERT_OK(kerf_output_check(test_path("out"), is_named, "p.csv", &error));
}
END_TEST

START_TEST(a_killed_run_leaves_no_lock) {
  const char *folder = test_path("out");
  const pid_t child = fork();
  if (child == 0) {
    kerf_output *output;
    if (kerf_output_open(folder, NULL, NULL, &output, &error) == KERF_OK)
      raise(SIGKILL);
    _exit(1);
  }
  int ending = 0;
  ck_assert_int_eq(waitpid(child, &ending, 0), child);
  ck_assert(WIFSIGNALED(ending));
  kerf_output_close(start_run("p.csv"));
}
END_TEST

START_TEST(a_file_system_without_locks_is_usable_and_says_so) {
  locks_fail = _i == 1;
  kerf_output *output = start_run("p.csv");
  locks_fail = false;
  ck_assert(kerf_output_is_locked(output) == (_i == 0));
  kerf_output_close(output);
}
END_TEST

START_TEST(the_check_makes_nothing) {
  ASSERT_OK(kerf_output_check(test_path("a/b/c/"), NULL, NULL, &error));
  ck_assert(!exists("a"));
  ASSERT_OK(kerf_output_check(test_path(""), NULL, NULL, &error));
  ck_assert(!exists(".kerf-files"));
}
END_TEST

START_TEST(a_path_that_cannot_be_a_folder_is_refused) {
  assert_refused(test_write("file", "mine"), "p.csv", "Not a directory");
  assert_refused(test_path("file/below/that"), "p.csv", "Not a directory");
  assert_refused("", "p.csv", "empty");
  ck_assert_int_eq(symlink("nowhere", test_path("dangling")), 0);
  assert_refused(test_path("dangling"), "p.csv", "No such file");
}
END_TEST

START_TEST(a_list_of_another_format_is_refused) {
  kerf_output_close(start_run("p.csv"));
  test_write("out/.kerf-files", "# kerf output, format 2\np.csv\n");
  assert_refused(test_path("out"), "p.csv", "this version of kerf");
  ck_assert(exists("out/p.csv"));
}
END_TEST

/* A full disk cuts the list short, and the run is resumed once there is room. */
START_TEST(a_resumed_run_drops_a_name_that_was_cut_short) {
  kerf_output *output;
  const char *path;
  kerf_output_close(start_run("kept.csv"));
  test_write("out/.kerf-files", test_format("%sno", test_read(test_path("out/.kerf-files"))));
  ASSERT_OK(kerf_output_resume(test_path("out"), is_named, "kept.csv", &output, &error));
  ASSERT_OK(kerf_output_claim(output, "tes.csv", &path, &error));
  ASSERT_OK(kerf_file_write(path, "ours", 4, &error));
  kerf_output_close(output);
  ck_assert(exists("out/kept.csv"));
  test_write("out/notes.csv", "mine");
  kerf_output_close(start_run("new.csv"));
  ck_assert(exists("out/notes.csv") && !exists("out/tes.csv") && !exists("out/kept.csv"));
}
END_TEST

START_TEST(a_journal_that_cannot_be_made_gives_the_cause) {
  const char *folder = test_path("");
  FILE *journal;
  struct rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
  const kerf_status status = kerf_journal_open(folder, &journal, &error);
  setrlimit(RLIMIT_NOFILE, &usual);
  ck_assert_int_eq(status, KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "Too many open files");
}
END_TEST

START_TEST(tables_read_back_exactly) {
  const double row[] = {M_PI * 1e-300, nextafter(-1, 0), 0.1};
  const char *path = test_path("table.csv");
  kerf_csv csv;
  ASSERT_OK(kerf_csv_open(&csv, path, "a,b,c", &error));
  ASSERT_OK(kerf_csv_row(&csv, row, &error));
  ASSERT_OK(kerf_csv_flush(&csv, &error));
  for (int column = 0; column < 3; column++)
    ck_assert(test_csv_column(path, test_format("%c", 'a' + column)).values[0] == row[column]);
  ASSERT_OK(kerf_csv_row(&csv, (double[]){-NAN, 1, 2}, &error));
  ASSERT_OK(kerf_csv_close(&csv, &error));
  ASSERT_CONTAINS(test_read(path), "\nnan,1,2\n");
}
END_TEST

/* A limit on the size of files stands in for a full disk. Ten rows fail only on closing. */
START_TEST(a_failed_write_is_reported) {
  const int rows = _i == 0 ? 10 : 10000;
  kerf_csv csv;
  ASSERT_OK(kerf_csv_open(&csv, test_path("table.csv"), "a", &error));
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
  kerf_status written = KERF_OK;
  for (int row = 0; row < rows && written == KERF_OK; row++)
    written = kerf_csv_row(&csv, (double[]){M_PI}, &error);
  const kerf_status closed = kerf_csv_close(&csv, &error);
  setrlimit(RLIMIT_FSIZE, &usual);
  ck_assert_int_eq(_i == 0 ? closed : written, KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "table.csv: File too large");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("output");
  TCase *tests = test_case(suite, "folder");
  tcase_add_test(tests, a_run_removes_earlier_files_and_no_others);
  tcase_add_test(tests, a_file_of_the_users_is_never_replaced);
  tcase_add_test(tests, a_folder_in_use_is_refused_and_left_alone);
  tcase_add_test(tests, a_killed_run_leaves_no_lock);
  tcase_add_loop_test(tests, a_file_system_without_locks_is_usable_and_says_so, 0, 2);
  tcase_add_test(tests, the_check_makes_nothing);
  tcase_add_test(tests, a_path_that_cannot_be_a_folder_is_refused);
  tcase_add_test(tests, a_list_of_another_format_is_refused);
  tcase_add_test(tests, a_resumed_run_drops_a_name_that_was_cut_short);
  tcase_add_test(tests, a_journal_that_cannot_be_made_gives_the_cause);
  tests = test_case(suite, "csv");
  tcase_add_test(tests, tables_read_back_exactly);
  tcase_add_loop_test(tests, a_failed_write_is_reported, 0, 2);
  return suite;
}
