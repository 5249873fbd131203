/* From requests to text: the same bytes every time, true counts, and refusals. */
#include "generator/generate.h"
#include "tests/generator/build/tools.h"

#include <stdlib.h>

static kerf_error error;

static kerf_status generate(const char *target_name, kerf_request request,
                            kerf_generated *generated) {
  kerf_target target;
  ASSERT_OK(kerf_target_resolve(target_name, &target, &error));
  return kerf_generate(&target, &request, 1, generated, &error);
}

/* The source, the header and the descriptors. */
static const char *text_of(const char *target, kerf_request request) {
  kerf_generated generated;
  ASSERT_OK(generate(target, request, &generated));
  ck_assert_int_eq(generated.count, 2);
  const char *text = test_format("%s%s%s", generated.sources[0].text, generated.sources[1].text,
                                 generated.table.text);
  kerf_pool_release(&generated.pool);
  return text;
}

#define KNOBS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct {
  const char *target, *precision;
  int order;
} machines[] = {{"avx2", "f64", 1},       {"avx512", "f32", 3},     {"cuda:sm_90", "f64", 3},
                {"cuda:sm_80", "f64", 2}, {"cuda:sm_90", "f32", 1}, {"cuda:sm_70", "f64", 2}};

/* Lua seeds the order of `pairs` from addresses, which differ in another process. */
START_TEST(every_kernel_has_the_same_bytes_in_another_process) {
  const char *target = machines[_i].target, *list = NULL, *output = NULL;
  kerf_pool pool = {0};
  ASSERT_OK(kerf_generate_list(&pool, &list, &error));
  ASSERT_CONTAINS(list, "maxwell");
  for (; *list; list += strcspn(list, "\n") + 1) {
    const kerf_request request = {test_format("%.*s", (int)strcspn(list, " "), list),
                                  strncmp(list, "bp", 2) == 0 ? "hex" : "tet",
                                  machines[_i].precision, machines[_i].order, .knobs = NULL};
    const int code =
        test_shell(&output, "build/bin/kerf gen %s --order %d --precision %s --target %s -o %s",
                   request.kernel, request.order, request.precision, target, test_path("out"));
    ck_assert_msg(code == 0, "%.2000s", output);
    kerf_generated generated;
    ASSERT_OK(generate(target, request, &generated));
    for (int i = 0; i < generated.count; i++) {
      const kerf_source *source = &generated.sources[i];
      const char *written = test_read(test_path(test_format("out/%s", source->name)));
      ck_assert_msg(strcmp(source->text, written) == 0, "%s differs", source->name);
    }
    kerf_pool_release(&generated.pool);
  }
  kerf_pool_release(&pool);
}
END_TEST

START_TEST(text_depends_on_the_values_of_knobs_and_not_their_order) {
  kerf_request request = {"maxwell", "tet", "f64", 2,
                          .knobs = KNOBS("rows=2", "width=16", "form=unrolled")};
  const char *text = text_of("cuda:sm_70", request);
  ASSERT_CONTAINS(text, "Knobs: schedule=thread form=unrolled rows=2 width=16\n");
  ASSERT_CONTAINS(text, "from templates/kernels/maxwell.lua and templates/schedules/thread.lua");
  request.knobs = KNOBS("rows=5", "form=unrolled", "schedule=thread", "width=16", "rows=2");
  ck_assert(strcmp(text, text_of("cuda:sm_70", request)) == 0);
}
END_TEST

START_TEST(emulator_gets_the_text_of_the_card) {
  const kerf_request request = {"maxwell", "tet", "f64", 2, .knobs = NULL};
  kerf_generated real, emulated;
  ASSERT_OK(generate("cuda:sm_80", request, &real));
  ASSERT_OK(generate("emu:cuda:sm_80", request, &emulated));
  ck_assert(strcmp(real.sources[0].text, emulated.sources[0].text) == 0);
  kerf_pool_release(&real.pool);
  kerf_pool_release(&emulated.pool);
}
END_TEST

static int described(const char *text, const char *field) {
  const char *label = test_format(".%s = ", field);
  ASSERT_CONTAINS(text, label);
  return (int)strtol(strstr(text, label) + strlen(label), NULL, 10);
}

/* For each of two fields, a curl is six matrix products and then a 3 x 3 product at each node. It
 * reads and writes six components, and reads ten numbers of the metric. */
START_TEST(descriptor_counts_the_work_of_a_curl) {
  const int order = machines[_i].order, nodes = (order + 1) * (order + 2) * (order + 3) / 6;
  const char *precision = machines[_i].precision;
  const char *text =
      text_of(machines[_i].target, (kerf_request){"curl", "tet", precision, order, .knobs = NULL});
  ck_assert_int_eq(described(text, "useful_flops"), 2 * (6 * 2 * nodes * nodes + 15 * nodes));
  ck_assert_int_eq(described(text, "compulsory_bytes"),
                   (2 * 6 * nodes + 10) * (strcmp(precision, "f32") == 0 ? 4 : 8));
}
END_TEST

/* At order 1 each derivative has two entries in a row of four. */
START_TEST(executed_flops_count_padding_and_leave_out_dropped_zeros) {
  kerf_request request = {"curl", "tet", "f64", 1, .knobs = KNOBS("form=blocked", "rows=3")};
  ck_assert_int_eq(described(text_of("cuda:sm_70", request), "executed_flops"),
                   2 * (6 * 2 * 6 * 4 + 15 * 4));
  request.knobs = KNOBS("form=unrolled", "rows=3");
  ck_assert_int_eq(described(text_of("cuda:sm_70", request), "executed_flops"),
                   2 * (6 * 2 * 4 * 2 + 15 * 4));
}
END_TEST

static const struct {
  const char *target;
  kerf_request request;
  const char *fault, *remedy;
} refusals[] = {
    {"avx2", {"curls", "tet", "f64", 2, .knobs = NULL}, "no kernel \"curls\"", "curl, "},
    {"avx2", {"curl", "cube", "f64", 2, .knobs = NULL}, "cube", "tet"},
    {"avx2", {"curl", "tet", "f16", 2, .knobs = NULL}, "no precision \"f16\"", "f64 or f32"},
    {"avx2", {"curl", "tet", "f64", 0, .knobs = NULL}, "0", "1 to 8"},
    {"avx2", {"curl", "tet", "f64", 9, .knobs = NULL}, "9", "1 to 8"},
    {"avx2", {"curl", "tet", "f64", 2, .knobs = KNOBS("form")}, "knob \"form\"", "KEY=VALUE"},
    {"avx2", {"curl", "tet", "f64", 2, .knobs = KNOBS("=4")}, "knob \"=4\"", "KEY=VALUE"},
    {"avx2",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("form=")},
     "knob form: \"\"",
     "blocked, unrolled"},
    {"avx2",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("waves=4")},
     "no knob \"waves\"",
     "schedule, form"},
    {"avx2",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("schedule=thread")},
     "\"thread\"",
     "use simd"},
    {"avx2",
     {"fold", "tet", "f64", 2, .knobs = KNOBS("rows=2")},
     "no knob \"rows\"",
     "it has schedule"},
    {"cuda:sm_70",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("rows=0")},
     "knob rows: \"0\"",
     "1 to 16"},
    {"cuda:sm_70", {"curl", "tet", "f64", 2, .knobs = KNOBS("rows=17")}, "\"17\"", "1 to 16"},
    {"cuda:sm_70", {"curl", "tet", "f64", 2, .knobs = KNOBS("rows=2.5")}, "\"2.5\"", "1 to 16"},
    {"cuda:sm_70", {"curl", "tet", "f64", 2, .knobs = KNOBS("rows=four")}, "\"four\"", "1 to 16"},
    {"cuda:sm_70", {"curl", "tet", "f64", 2, .knobs = KNOBS("rows=1e30")}, "\"1e30\"", "1 to 16"},
    {"cuda:sm_70", {"curl", "tet", "f64", 2, .knobs = KNOBS("width=24")}, "\"24\"", "8, 16, 32"},
    {"cuda:sm_70",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("rows=1", "width=128")},
     "1280",
     "1024"},
    {"cuda:sm_70",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("schedule=tensor")},
     "tensor",
     "use thread"},
    {"cuda:sm_90",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("form=unrolled")},
     "\"form\"",
     "schedule, "},
    {"cuda:sm_90", {"curl", "tet", "f64", 2, .knobs = KNOBS("split=3")}, "knob split", "1 to 2"},
    {"cuda:sm_90",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("split=2", "waves=3")},
     "waves=3",
     "multiple"},
    {"cuda:sm_90",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("waves=32", "blocks=3")},
     "96 waves",
     "64"},
    {"cuda:sm_80",
     {"curl", "tet", "f64", 2, .knobs = KNOBS("staged_kb=200")},
     "\"200\"",
     "0 to 159"},
};

START_TEST(bad_request_is_refused_with_a_remedy) {
  kerf_generated generated;
  ck_assert_int_eq(generate(refusals[_i].target, refusals[_i].request, &generated), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, refusals[_i].fault);
  ASSERT_CONTAINS(error.message, refusals[_i].remedy);
  ck_assert_msg(!strstr(error.message, ".lua"), "%s", error.message);
  kerf_pool_release(&generated.pool);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("generation");
  TCase *tests = test_case(suite, "generate");
  TEST_ADD_SAMPLE(tests, every_kernel_has_the_same_bytes_in_another_process, KERF_COUNT(machines),
                  0, 4);
  tcase_add_test(tests, text_depends_on_the_values_of_knobs_and_not_their_order);
  tcase_add_test(tests, emulator_gets_the_text_of_the_card);
  tcase_add_loop_test(tests, descriptor_counts_the_work_of_a_curl, 0, KERF_COUNT(machines));
  tcase_add_test(tests, executed_flops_count_padding_and_leave_out_dropped_zeros);
  tcase_add_loop_test(tests, bad_request_is_refused_with_a_remedy, 0, KERF_COUNT(refusals));
  return suite;
}
