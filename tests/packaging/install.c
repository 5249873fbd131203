/* An install and the Debian package, used as a stranger would: moved, read-only, and not as root.
 */
#include "tests/generator/build/tools.h"
#include "tests/support/outputs.h"

#include <stdlib.h>
#include <unistd.h>

static const char *output;

static void shell(const char *script) {
  setenv("TOP", test_path(""), 1);
  const int code = test_shell(&output, "set -e; %s", script);
  ck_assert_msg(code == 0, "status %d: %.2000s", code, output);
}

/* Moves $TOP/made to $PREFIX, and runs a script in an empty home. Root becomes nobody for it. */
static void use(const char *script) {
  setenv("PREFIX", test_path("où est kerf"), 1);
  setenv("HOME", test_path("José's home"), 1);
  unsetenv("KERF_CACHE");
  unsetenv("XDG_CACHE_HOME");
  test_write("use.sh", test_format("cd; PATH=$PREFIX/bin:$PATH; %s", script));
  shell("mv $TOP/made \"$PREFIX\"; mkdir -m 777 \"$HOME\"; chmod a+rx $TOP $TOP/.. $TOP/use.sh");
  const bool is_root = geteuid() == 0;
  shell(test_format("chmod -R a-w \"$PREFIX\"; trap 'chmod -R u+w \"$PREFIX\"' EXIT; %s sh -e "
                    "$TOP/use.sh",
                    is_root ? "setpriv --reuid=65534 --regid=65534 --clear-groups" : ""));
}

/* The starter's box has three modes in its band, of which this is the first. */
static void expect_the_main_job(void) {
  use("kerf new maxwell >'my cavité.lua'; kerf run 'my cavité.lua' --target cpu -n 2; "
      "kerf mesh info \"$PREFIX/share/kerf/examples/solid/cook.geo\"");
  const char *summary = test_read(test_path("José's home/my cavité.out/summary.json"));
  ck_assert_int_eq(test_json_count(summary, "results.modes"), 3);
  ck_assert_double_eq_tol(test_json_number(summary, "results.modes[0].frequency_hz"), 2.3995104e9,
                          1e4); /* the starter's error is under 1e-6 */
  ck_assert_int_eq(test_count_files(test_path("José's home/.cache/kerf"), "maxwell_tet_*"), 1);
}

START_TEST(an_install_runs_the_main_job) {
  shell("PREFIX=$TOP/made packaging/install");
  expect_the_main_job();
}
END_TEST

START_TEST(a_clone_installs) {
  shell("git clone -q \"file://$PWD\" $TOP/clone; PREFIX=$TOP/made ninja -C $TOP/clone install; "
        "rm -rf $TOP/clone");
  expect_the_main_job();
}
END_TEST

START_TEST(the_package_runs_the_main_job) {
  shell("packaging/deb; package=build/kerf_$(build/bin/kerf --version | cut -d' ' -f2)_amd64.deb; "
        "dpkg-deb -x $package $TOP/root; mv $TOP/root/usr $TOP/made; dpkg-deb -f $package Depends");
  ASSERT_CONTAINS(output, "gcc, ");
  ASSERT_CONTAINS(output, "libgmsh-dev, ");
  expect_the_main_job();
}
END_TEST

START_TEST(a_program_builds_with_pkg_config) {
  shell("DESTDIR=$TOP PREFIX=/made packaging/install");
  use("cp \"$PREFIX\"/share/kerf/examples/c/many_loads.c .; "
      "kerf gen prehandled --target cpu -o kernels; export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig; "
      "[ \"kerf $(pkg-config --modversion kerf)\" = \"$(kerf --version)\" ]; "
      "eval gcc -O1 -march=native -Ikernels *.c kernels/*.c $(pkg-config --cflags --libs kerf); "
      "./a.out");
  const char *label = "largest relative error:";
  ASSERT_CONTAINS(output, label);
  ck_assert_double_lt(strtod(strstr(output, label) + strlen(label), NULL), 1e-5); /* of fp32 */
}
END_TEST

START_TEST(a_prefix_that_cannot_be_made_is_named) {
  const char *prefix = test_format("%s/below", test_write("file", ""));
  ck_assert_int_eq(test_shell(&output, "PREFIX=%s packaging/install", prefix), 1);
  ASSERT_CONTAINS(output, test_format("cannot write in %s", prefix));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("install");
  TCase *tests = test_case(suite, "install");
  tcase_add_test(tests, a_prefix_that_cannot_be_made_is_named);
  const bool packs = test_available(access("/usr/bin/dpkg-deb", X_OK) == 0, "the Debian package",
                                    "there is no dpkg-deb");
  if (packs)
    tcase_add_test(tests, the_package_runs_the_main_job);
  if (test_is_long() || !packs)
    tcase_add_test(tests, an_install_runs_the_main_job);
  if (test_is_long()) {
    tcase_add_test(tests, a_clone_installs);
    tcase_add_test(tests, a_program_builds_with_pkg_config);
  }
  return suite;
}
