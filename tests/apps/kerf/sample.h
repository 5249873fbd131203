/* Small cases and meshes for the tests of the command. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "tests/generator/build/tools.h"

#define SAMPLE_BOX "{ box = { cells = { 2, 2, 2 } } }"
#define SAMPLE_FILE(name) "{ file = \"" name "\", unit = \"m\" }"

/* Writes cavity.lua: 20 steps at order 1 in metal walls, with a dipole and the probe "p". */
const char *sample_case(const char *mesh);

/* MSH 2.2 text with these lines of nodes and elements, and the groups "air" and "wall". */
const char *sample_mesh(const char *nodes, const char *elements);

/* Two tetrahedra of "air" that share a face, with one outer face in "wall". */
#define SAMPLE_NODES "1 0 0 0\n2 2 0 0\n3 0 2 0\n4 0 0 2\n5 2 2 2\n"
#define SAMPLE_ELEMENTS "1 2 2 2 1 1 2 3\n2 4 2 1 1 1 2 3 4\n3 4 2 1 1 2 3 4 5\n"

/* Points TMPDIR at a new folder, and returns it. */
const char *sample_temporary_folder(void);

#define ASSERT_STATUS(call, expected, output)                                                      \
  do {                                                                                             \
    const int test_code = (call);                                                                  \
    ck_assert_msg(test_code == (expected), "exit status %d, not %d: %.2000s", test_code, expected, \
                  output);                                                                         \
  } while (0)

#endif
