/* What `kerf gen` makes of physics files, good and bad. */
#include "generator/generate.h"
#include "tests/generator/build/tools.h"

/* The body is on line 3. */
#define WITH(keys, body) "return { " keys "\n  volume = function(at)\n" body "\nend }\n"
#define VOLUME(body) WITH("", body)
#define VALUE(formula) VOLUME("return { value = " formula " }")

/* The same for another term, beside a sound volume. */
#define TERM(keys, term, body)                                                                     \
  "return { volume = function(at) return { value = at.u } end, " keys "\n" term                    \
  " = function(at)\n" body "\nend }\n"
#define BOUNDARY(body) TERM("", "boundary", body)
#define PRESCRIBED(body) TERM("", "prescribed", body)

static const char *output;

/* In a folder whose name is longer than Lua keeps in its messages. */
static const char *write_physics(const char *name, const char *text) {
  const char *folder = "a folder with a name of well over sixty letters, and-other-signs";
  kerf_error error;
  ASSERT_OK(kerf_folder_make(test_path(folder), &error));
  return test_write(test_format("%s/%s.lua", folder, name), text);
}

static int generate(const char *path, const char *options) {
  return test_shell(&output, "build/bin/kerf gen '%s' --order 1 --target avx2 -o %s %s", path,
                    test_path("out"), options);
}

static void check_refusal(const char *path, const char *options, const char *message) {
  const int code = generate(path, options);
  ck_assert_msg(code == 2, "exit status %d: %.2000s", code, output);
  ASSERT_CONTAINS(output, message);
  ck_assert_ptr_null(strstr(output, "traceback"));
  ck_assert_int_eq(test_count_files(test_path("out"), "*"), 0);
}

static const struct {
  const char *text, *message;
} mistakes[] = {
    {VALUE("at.u +"), ":3: unexpected symbol"},
    {VALUE("at.u > 0 and at.u or 0"), ":3: an expression cannot be compared"},
    {VALUE("at.u <= at.x[1]"), ":3: an expression cannot be compared"},
    {VALUE("at.u % 2"), ":3: attempt to perform arithmetic"},
    {VALUE("at.u * at.x[4]"), ":3: expected a number or an expression, not nil"},
    {VALUE("at.u * at.gradient"), ":3: expected a number or an expression, not table"},
    {VALUE("at.u / 0"), ":3: division by zero"},
    {VALUE("at.u * math.log(0)"), ":3: math.log has no finite value"},
    {VALUE("at.u * math.sqrt(-1)"), ":3: math.sqrt has no finite value"},
    {VALUE("at.u * (0 / 0)"), ": an expression holds the constant"},
    {VALUE("math.log(at.u, 2)"), ":3: math.log takes 1 argument"},
    {VALUE("math.max(at.u, 0, 1)"), ":3: math.max takes 2 arguments"},
    {VALUE("select(at.u, 1)"), ":3: select takes 3 arguments"},
    {VALUE("math.tan(at.u)"), ":3: there is no math.tan"},
    {VALUE("dot({ 1, 2 }, at.gradient)"), ":3: dot takes two numbers, or two lists of one shape"},
    {VALUE("dot(2, at.gradient)"), ":3: dot takes two numbers"},
    {VALUE("derivative(at.u ^ 3, 2 * at.u)"), ":3: variable 1 is a number or a computed value"},
    {VOLUME("return { value = at.k, gradient = at.gradient }"), ":3: there is no at.k"},
    {VOLUME("return { value = source, gradient = at.gradient }"), ":3: source is not defined"},
    {VOLUME("io.write('x')"), ":3: io is not defined"},
    {VOLUME("error('my own words', 0)"), ":3: my own words"},
    {VOLUME("local function f() return 1 + f() end f()"), ":3: stack overflow"},
    {VOLUME("return math.sqrt(nil)"), ": expected a number or an expression, not nil"},
    {"\nrequire('os')", ":2: require is not defined"},
    {"\x1bLua", ": attempt to load a binary chunk"},
    {"", ": the physics must be a table"},
    {"return 3", ": the physics must be a table"},
    {"return {}", ": volume must be a function"},
    {VOLUME(""), ": what volume returns must be a table"},
    {VOLUME("return at.u"), ": what volume returns must be a table"},
    {VOLUME("return { at.u }"), ": what volume returns has the unknown key \"1\""},
    {VOLUME("return { flux = at.gradient }"), ": what volume returns has the unknown key \"flux\""},
    {VOLUME("return {}"), ": what volume returns does not depend on the field"},
    {VALUE("at.x[1]"), ": what volume returns does not depend on the field"},
    {VALUE("(at.u + 1) - at.u"), ": what volume returns does not depend on the field"},
    {VALUE("at.gradient"), ": the value that volume returns must be one value"},
    {VALUE("false, gradient = at.gradient"), ": the value that volume returns must be one value"},
    {VOLUME("return { gradient = at.u }"),
     ": the gradient that volume returns must be a list of 3"},
    {VOLUME("return { gradient = { at.u, nil, 0 } }"), ": the gradient that volume returns must"},
    {VOLUME("return { gradient = { at.u, '1', 0 } }"), ": the gradient[2] that volume returns"},
    {WITH("components = 2,", "return { value = at.u[1] }"), ": the value that volume returns must"},
    {WITH("components = 2,", "return { gradient = { at.u, at.u } }"), ": the gradient[1] that"},
    {WITH("component = 2,", ""), ": the physics has the unknown key \"component\""},
    {WITH("components = 9,", ""), ": components is 9; use 1 to 8"},
    {WITH("components = 1.5,", ""), ": components is 1.5"},
    {WITH("components = 2, copies = 2,", ""), ": copies is 2; use 1 to 1"},
    {WITH("copies = 2,", "return { value = at.u ^ 2 }"), ": copies share their factors"},
    {WITH("extra_points = 0,", ""), ": extra_points is 0; use 1 to 4"},
    {WITH("rule = 'radau',", ""), ": rule is radau"},
    {WITH("parameters = 'k',", ""), ": parameters must be a list of names"},
    {WITH("parameters = { k = 1 },", ""), ": parameters must be a list of names"},
    {WITH("parameters = { 'k', 'k' },", ""), ": parameters[2] must be a new name"},
    {WITH("parameters = { 'x' },", ""), ": parameters[1] must be a new name"},
    {WITH("parameters = { 'a */' },", ""), ": parameters[1] must be a new name"},
    {WITH("properties = 'k',", ""), ": properties must be a list of names, such as"},
    {WITH("properties = { k = 1 },", ""), ": properties must be a list of names"},
    {WITH("properties = { 1 },", ""), ": properties[1] must be a new name"},
    {WITH("properties = { 'a', 'normal' },", ""), ": properties[2] must be a new name, and not u,"},
    {WITH("parameters = { 'k' }, properties = { 'k' },", ""), ": properties[1] must be a new name"},
    {WITH("boundaries = {},", ""),
     ": the physics has the unknown key \"boundaries\"; use volume, b"},
    {WITH("boundary = { value = 1 },", "return { value = at.u }"),
     ": boundary must be a function(at)"},
    {WITH("prescribed = 0,", "return { value = at.u }"), ": prescribed must be a function(at)"},
    {VALUE("at.u * at.normal[1]"), ":3: there is no at.normal; use u, gradient, x, or a name"},
    {BOUNDARY("return { value = at.history[1] }"), ":3: there is no at.history; use u, normal,"},
    {BOUNDARY("while true do end"), ":3: it takes over 200 million instructions"},
    {BOUNDARY("return { value = at.h * at.u }"),
     ":3: there is no at.h; use u, normal, gradient, depth, x, or a name"},
    {BOUNDARY("return { value = at.u * at.normal }"), ":3: expected a number or an expression"},
    {BOUNDARY("return { value = at.normal[1] > 0 and 1 or 0 }"),
     ":3: an expression cannot be comp"},
    {BOUNDARY("return at.u"), ": what boundary returns must be a table with the keys value"},
    {BOUNDARY("return { gradient = at.normal }"),
     ": what boundary returns has the unknown key \"gradient\"; use value"},
    {BOUNDARY("return { value = at.normal }"),
     ": the value that boundary returns must be one value"},
    {TERM("components = 2,", "boundary", "return { value = 1 }"),
     ": the value that boundary returns must be a list of 2"},
    {TERM("copies = 2,", "boundary", "return { value = at.u ^ 4 }"),
     ": copies share their factors"},
    {PRESCRIBED("return { value = at.u }"), ":3: there is no at.u; use x, or a name"},
    {PRESCRIBED("return { value = at.normal[1] }"), ":3: there is no at.normal; use x, or a name"},
    {PRESCRIBED("return { value = at.x[1] / 0 }"), ":3: division by zero"},
    {PRESCRIBED("return 1"), ": what prescribed returns must be a table with the keys value"},
    {PRESCRIBED("return { value = at.x }"),
     ": the value that prescribed returns must be one value"},
    {WITH("points = 13,", ""), ": points is 13; use 1 to 12"},
    {WITH("points = false,", ""), ": points is false"},
    {WITH("points = 1, rule = 'lobatto',", ""), ": points is 1; use 2 to 12"},
    {WITH("points = 2, extra_points = 1,", ""), ": give points or extra_points, and not both"},
    {WITH("keep = 'all',", ""), ": keep is all; use \"tangent\", \"state\" or \"fewest\""},
    {WITH("symmetric = 1,", ""), ": symmetric is true or false"},
    {WITH("history = 65,", ""), ": history is 65; use 0 to 64"},
    {WITH("history = 1, parameters = { 'history' },", ""), ": parameters[1] would hide at.history"},
    {WITH("history = 1,", "return { value = at.u }"),
     ": the history that volume returns must be a list of 1"},
    {WITH("history = 1,", "return { value = at.u * at.history[2] }"),
     ":3: expected a number or an expression, not nil"},
    {VALUE("at.u, history = { at.u }"), ": volume returns a history; give the count"},
    {VALUE("at.u, outputs = at.u"), ": the outputs that volume returns must be a list\n"},
    {VALUE("at.u, outputs = { at.x }"), ": the outputs[1] that volume returns must be one value"},
    {WITH("copies = 2,", "return { value = at.u, outputs = { at.u } }"),
     ": copies share their points"},
    {WITH("copies = 2, history = 1,", "return { value = at.u, history = { at.u } }"),
     ": copies share their points"},
    {WITH("complex = true,", "return { value = at.u, outputs = { at.u } }"),
     ": history and outputs are real"},
    {PRESCRIBED("return { outputs = { 1 } }"), ": what prescribed returns has the unknown key"},
    {VALUE("at.u * at.depth"), ":3: there is no at.depth"},
    {VALUE("frozen(at.u)"), ": what volume returns does not depend on the field"},
    {VALUE("at.u * frozen()"), ":3: expected a number or an expression, not nil"},
    {VALUE("math.expm1(at.u, 1)"), ":3: math.expm1 takes 1 argument"},
    {VALUE("slope(at.u, 1)"), ":3: slope and root take a function of one value, and a real"},
    {VALUE("slope(math.exp, at.x)"), ":3: slope and root take"},
    {VALUE("slope(function() end, at.u)"), ":3: expected a number or an expression, not nil"},
    {VALUE("root(function(x) return x - at.u end)"), ":3: slope and root take"},
    {VALUE("root(function() return at.u end, 0)"), ":3: division by zero"},
    {VALUE("trace(at.u)"), ":3: trace takes a tensor"},
    {VALUE("green_strain(at.gradient)"), ":3: green_strain takes a tensor"},
    {VALUE("tensor(at.gradient)"), ":3: tensor takes three lists, or a function(i, j)"},
    {VALUE("tensor(function() end)"), ":3: the function that makes a tensor must return each"},
    {VALUE("trace(identity + at.u)"), ":3: a tensor and a number cannot be added"},
    {VALUE("trace(1 - identity)"), ":3: a tensor and a number cannot be added"},
    {VALUE("trace(identity / identity)"), ":3: nothing can be divided by a tensor"},
    {VALUE("trace(1 / identity)"), ":3: nothing can be divided by a tensor"},
    {VALUE("at.gradient * identity"), ":3: a tensor multiplies a number, a tensor, or a list"},
    {VALUE("identity * { 1, 2 }"), ":3: a tensor multiplies a number, a tensor, or a list"},
    {VALUE("spectral_sum(at.gradient, math.exp)"), ":3: a spectral function takes a symmetric"},
    {VALUE("spectral(at.u * identity)"), ":3: a spectral function takes a symmetric"},
    {VALUE("spectral_sum(at.u * identity, function(x) return x > 0 end)"),
     ":3: an expression cannot be compared"},
    {VALUE("include('rubber')"), ":3: kerf has no physics file named rubber"},
    {VALUE("include('neo_hookean').energy(at.u, {})"), ":3: volume_change takes a tensor"},
};

START_TEST(mistake_is_refused_at_its_file_and_line) {
  const char *path = write_physics("mine", mistakes[_i].text);
  check_refusal(path, "", test_format("%s%s", path, mistakes[_i].message));
}
END_TEST

static const char *const bad_names[] = {
    "kerf",
    "clear",
    "dot",
    "bp3",
    "bp3_factors",
    "2d",
    "two-words",
    "_x",
    "",
    "a123456789b123456789c123456789d123456789e123456789f123456789g"};

START_TEST(name_that_would_clash_is_refused) {
  const char *path = write_physics(bad_names[_i], VALUE("at.u"));
  check_refusal(path, "--library", test_format("%s: a physics file names its kernels", path));
}
END_TEST

START_TEST(request_that_the_physics_cannot_meet_is_refused) {
  const char *path = write_physics("mine", VALUE("1e60 * at.u ^ 2"));
  check_refusal(path, "--precision f32", "mine.lua: an expression holds the constant 1e+60");
  check_refusal(path, "--knob geometry=stored", "use nodes, affine, cartesian");
  check_refusal(path, "--knob geometry=affine --knob degree=2", "use geometry=nodes");
  check_refusal(path, "--element prism", "use --element hex, tet, quad or tri");
  check_refusal(test_path("absent.lua"), "", "absent.lua");
}
END_TEST

static const struct {
  const char *text, *options, *message;
} misfits[] = {
    {VALUE("at.u * at.x[3]"), "--element quad", "mine.lua:3: expected a number or an expression"},
    {BOUNDARY("return { value = at.u * at.normal[3] }"), "--element tri", "mine.lua:3: expected a"},
    {VOLUME("return { gradient = { at.u, 0, 0 } }"), "--element tri",
     "mine.lua: the gradient that volume returns must be a list of 2"},
    {WITH("rule = 'lobatto',", "return { value = at.u }"), "--element tet",
     "mine.lua: there is no Lobatto rule on --element tet; use rule = \"gauss\""},
    {VALUE("at.u"), "--element tri --knob geometry=cartesian", "use nodes, affine, stored"},
    {VALUE("at.u"), "--element line", "use --element hex, tet, quad or tri"},
    {BOUNDARY("return { value = 1e60 }"), "--precision f32", "mine.lua: an expression holds the"},
};

START_TEST(physics_that_does_not_suit_the_element_is_refused) {
  check_refusal(write_physics("mine", misfits[_i].text), misfits[_i].options, misfits[_i].message);
}
END_TEST

/* Each leaves some slot or table of its kernel with no use. */
static const char *const sparing[] = {
    BOUNDARY("return {}"),
    BOUNDARY("return { value = 1 }"),
    PRESCRIBED("return {}"),
    TERM("parameters = { 'out' }, properties = { 'double', 'q', 'm' },", "boundary",
         "return { value = at.q * at.u }"),
    TERM("parameters = { 'k' }, properties = { 'item' },", "prescribed", "return { value = 2 }"),
};

START_TEST(terms_that_use_little_compile_without_a_warning) {
  const char *path = write_physics("mine", sparing[_i / 2]);
  ck_assert_msg(generate(path, _i % 2 ? "--element tri" : "") == 0, "%.2000s", output);
  const int code = test_shell(&output, "gcc -mavx2 -fopenmp -Wall -Werror -fsyntax-only %s/*.c",
                              test_path("out"));
  ck_assert_msg(code == 0, "%.2000s", output);
}
END_TEST

START_TEST(words_of_c_and_of_the_kernels_are_harmless) {
  const char *path = write_physics(
      "int", "\xEF\xBB\xBF" WITH("parameters = { 'double', 'out', 't1', 'parameters' },",
                                 "return { value = at.double * at.u ^ 2 + at.out * at.t1 }"));
  ck_assert_msg(generate(path, "--library") == 0, "%.2000s", output);
  const int code = test_shell(&output, "gcc -mavx2 -fopenmp -fsyntax-only -Ibuild/include %s/*.c",
                              test_path("out"));
  ck_assert_msg(code == 0, "%.2000s", output);
}
END_TEST

START_TEST(physics_with_no_volume_gives_the_kernels_of_its_other_terms) {
  const char *path =
      write_physics("wall", "return { boundary = function(at) return { value = at.u ^ 4 } end,\n"
                            "  prescribed = function(at) return { value = at.x[1] } end }");
  ck_assert_msg(generate(path, "") == 0, "%.2000s", output);
  ck_assert_int_eq(test_count_files(test_path("out"), "kerf_wall_boundary_*.c"), 4);
  ck_assert_int_eq(test_count_files(test_path("out"), "kerf_wall_prescribed_*.c"), 1);
  ck_assert_int_eq(test_count_files(test_path("out"), "*.c"), 5);
}
END_TEST

START_TEST(setting_an_entry_of_identity_changes_no_other_tensor) {
  const char *result = NULL;
  kerf_pool pool = {0};
  kerf_error error;
  ASSERT_OK(kerf_generate_evaluate(
      &pool, "mine.lua",
      "local F = identity F[1][1] = 2\n"
      "return ('%g %g %g'):format(trace(F), trace(identity), trace(deviator(3 * F)))",
      &result, &error));
  ck_assert_str_eq(result, "4 3 0");
  kerf_pool_release(&pool);
}
END_TEST

/* Its nodes and outputs take 49.6 KB, where the default aims for 48. */
START_TEST(block_of_the_largest_dense_cells_has_one) {
  const kerf_request request = {"mine",
                                "hex",
                                "f64",
                                8,
                                .physics_path = "mine.lua",
                                .physics_text =
                                    WITH("components = 8, points = 3, basis = 'dense',",
                                         "return { value = at.u, gradient = at.gradient }")};
  kerf_pool pool = {0};
  kerf_knob_set set;
  kerf_target target;
  kerf_error error;
  ASSERT_OK(kerf_target_resolve("cuda:sm_90", &target, &error));
  ASSERT_OK(kerf_generate_knobs(&pool, &target, &request, &set, &error));
  ASSERT_CONTAINS(set.swept, " cells=1 ");
  kerf_pool_release(&pool);
}
END_TEST

#define PAIR(second) WITH("components = 2,", "return { value = { at.u[1], " second " * at.u[2] } }")

static const struct {
  const char *text, *geometry;
  int factors;
} forms[] = {
    {VALUE("at.u / 3"), "stored", 1},
    {VALUE("math.sqrt(4) < math.max(1, 3) and at.u"), "stored", 1},
    {VALUE("at.u + 1"), "nodes", 1},
    {VALUE("at.u + select(at.u, 1, 0)"), "nodes", 1},
    {VALUE("math.abs(at.u)"), "nodes", 1},
    {VOLUME("return { gradient = at.gradient }"), "stored", 6},
    {VOLUME("return { value = at.u + at.gradient[1], gradient = at.gradient }"), "stored", 10},
    {VOLUME("local energy = math.abs(at.x[1]) * dot(at.gradient, at.gradient) / 3\n"
            "return { gradient = derivative(energy, at.gradient) }"),
     "stored", 6},
    {VOLUME("local g = at.gradient return { gradient = { g[1] + 1e-20 * g[2], g[2], g[3] } }"),
     "stored", 9},
    {PAIR("-1"), "stored", 1},
    {WITH("complex = true,", "return { value = slope(function(x) return x * at.u end, 1) }"),
     "stored", 1},
    {WITH("complex = true,", "return { value = frozen(at.u) * at.u }"), "nodes", 2},
    /* The state is an inverse Jacobian, a volume and u. */
    {WITH("keep = 'state',", "return { value = at.u ^ 2, gradient = at.gradient }"), "nodes", 11},
    {WITH("keep = 'fewest',", "return { value = at.u ^ 2, gradient = at.gradient }"), "nodes", 7},
    {WITH("history = 1,", "return { value = at.history[1] * at.u, history = { at.u } }"), "nodes",
     1},
    /* These coefficients are 1 at most places, but not at all. */
    {PAIR("math.tanh(1000 * at.x[1])"), "stored", 2},
    {PAIR("(1 + math.exp(-1e4 * dot(at.x, at.x)))"), "stored", 2},
    {PAIR("math.sqrt(at.x[1] ^ 2) / at.x[1]"), "stored", 2},
    {WITH("components = 3,",
          "local g = at.gradient\n"
          "local energy = math.log1p(dot(g, g)) + (g[1][1] + g[2][2] + g[3][3]) ^ 2 / 3\n"
          "return { gradient = derivative(energy, g) }"),
     "nodes", 45},
};

START_TEST(only_equal_factors_merge_and_only_linear_physics_is_stored) {
  ck_assert_msg(generate(write_physics("mine", forms[_i].text), "") == 0, "%.2000s", output);
  ASSERT_CONTAINS(test_read(test_path("out/kerf_mine_hex_p1_f64.h")),
                  test_format("geometry=%s", forms[_i].geometry));
  ASSERT_CONTAINS(test_read(test_path("out/kerf_mine_jacobian_hex_p1_f64.h")),
                  test_format("factors: 27 x %d values", forms[_i].factors));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("physics files");
  TCase *tests = test_case(suite, "physics");
  tcase_add_loop_test(tests, mistake_is_refused_at_its_file_and_line, 0, KERF_COUNT(mistakes));
  tcase_add_loop_test(tests, name_that_would_clash_is_refused, 0, KERF_COUNT(bad_names));
  tcase_add_test(tests, request_that_the_physics_cannot_meet_is_refused);
  tcase_add_loop_test(tests, physics_that_does_not_suit_the_element_is_refused, 0,
                      KERF_COUNT(misfits));
  tcase_add_loop_test(tests, terms_that_use_little_compile_without_a_warning, 0,
                      2 * KERF_COUNT(sparing));
  tcase_add_test(tests, words_of_c_and_of_the_kernels_are_harmless);
  tcase_add_test(tests, physics_with_no_volume_gives_the_kernels_of_its_other_terms);
  tcase_add_test(tests, setting_an_entry_of_identity_changes_no_other_tensor);
  tcase_add_test(tests, block_of_the_largest_dense_cells_has_one);
  tcase_add_loop_test(tests, only_equal_factors_merge_and_only_linear_physics_is_stored, 0,
                      KERF_COUNT(forms));
  return suite;
}
