#include "tests/runtime/operator/library.h"

#include "runtime/device/adapter.h"
#include "tests/generator/build/tools.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORD_LIMIT = 32 };

static kerf_context context;
static kerf_error error;

typedef struct {
  const char *target, *compile, *link;
} toolchain;

static void open_device(void) {
  if (!context.device)
    ASSERT_OK(kerf_device_open(0, &context.device, &error));
}

/* The HIP emulator's programs have an object that defines it again. */
__attribute__((weak)) bool library_emulates_hip(void) {
  return false;
}

/* $flags are those that the generator asks for. */
static toolchain choose_toolchain(bool wide) {
  const char *named = getenv("KERF_TEST_TARGET");
  open_device();
  if (kerf_adapter_is_host)
    return (toolchain){wide ? "avx512" : "avx2",
                       "gcc -fPIC -O1 -march=native -fopenmp -Wno-psabi -Wall -Werror",
                       "gcc -fopenmp"};
  if (library_emulates_hip())
    return (toolchain){"hip:gfx90a",
                       "gcc -fPIC -O1 -fno-strict-aliasing -I$root/build/lib/kerf/emulator -x c++",
                       "gcc"};
  if (strstr(kerf_device_name(context.device), "GPU emulator"))
    return (toolchain){
        "cuda:sm_90",
        "gcc -fPIC -O1 -fno-strict-aliasing -I$root/build/obj/tests/runtime/operator "
        "-I$root/build/lib/kerf/emulator -include emulated.h -x c++",
        "gcc"};
  return (toolchain){named && strncmp(named, "cuda", 4) == 0 ? named : "cuda",
                     "nvcc -Werror all-warnings -Xcompiler -fPIC $flags", "nvcc $flags"};
}

const char **library_words(const char *words) {
  const char **list = (const char **)box_take(WORD_LIMIT, sizeof *list), **next = list;
  while (words && *(words += strspn(words, " "))) {
    *next = test_format("%.*s", (int)strcspn(words, " "), words);
    words += strlen(*next++);
  }
  return list;
}

static int list_requests(library_spec spec, kerf_request *requests) {
  const kerf_request common = {.element = kerf_shapes[spec.shape].name,
                               .precision = spec.single ? "f32" : "f64",
                               .order = spec.order};
  int count = 0;
  for (const char **name = library_words(spec.operators); *name; name++) {
    kerf_request *own = &requests[count++];
    const char *path = test_format("tests/runtime/operator/%s.lua", *name);
    *own = common;
    own->kernel = *name;
    own->knobs = library_words(spec.knobs);
    own->family = true;
    own->matrices = spec.vectors && strstr(spec.vectors, "collect");
    own->physics_path = access(path, R_OK) == 0 ? path : NULL;
    own->physics_text = own->physics_path ? test_read(path) : NULL;
  }
  for (const char **name = library_words(spec.vectors); *name; name++) {
    requests[count] = common;
    requests[count++].kernel = *name;
  }
  return count;
}

const char *library_compile(const kerf_request *requests, int count, bool wide) {
  static int builds;
  const toolchain tools = choose_toolchain(wide);
  const char *output, *folder = test_format("kernels%d", ++builds);
  kerf_generated made;
  kerf_target target;
  ASSERT_OK(kerf_target_resolve(tools.target, &target, &error));
  ASSERT_OK(kerf_generate(&target, requests, count, &made, &error));
  ASSERT_OK(kerf_folder_make(test_path(folder), &error));
  for (int i = 0; i <= made.count; i++) {
    const kerf_source *source = i < made.count ? &made.sources[i] : &made.table;
    test_write(test_format("%s/%s", folder, source->name), source->text);
  }
  const int code = test_shell(
      &output,
      "root=$PWD flags='%s' && cd %s && gcc -c -fPIC -I$root/build/include descriptors.c && "
      "ls kerf_* | grep -v '[.]h$' | xargs -n 1 -P $(getconf _NPROCESSORS_ONLN) %s -c && "
      "%s -shared *.o -lm -o kernels.so",
      made.flags, test_path(folder), tools.compile, tools.link);
  kerf_pool_release(&made.pool);
  ck_assert_msg(code == 0, "%.2000s", output);
  return test_path(test_format("%s/kernels.so", folder));
}

const char *library_build(library_spec spec) {
  kerf_request *requests = box_take(2 * WORD_LIMIT, sizeof *requests);
  return library_compile(requests, list_requests(spec, requests), spec.wide);
}

kerf_context *library_load(const char *path) {
  open_device();
  void *library = dlopen(path, RTLD_NOW);
  ck_assert_msg(library, "%s", dlerror());
  context.kernels = (const kerf_kernel *const *)dlsym(library, "kerf_kernels");
  ck_assert(context.kernels);
  return &context;
}

kerf_context *library_open(library_spec spec) {
  return library_load(library_build(spec));
}

kerf_operator_spec library_describe(const char *name, const box *mesh, const double *parameters,
                                    int count) {
  const kerf_kernel *boundary = NULL;
  const bool has_boundary =
      kerf_context_kernel(&context, test_format("%s_boundary", name), &boundary, &error) == KERF_OK;
  return (kerf_operator_spec){.name = name,
                              .numbering = &mesh->numbering,
                              .position = box_position,
                              .context = mesh,
                              .parameters = parameters,
                              .parameter_count = count,
                              .properties = box_properties,
                              .sides = mesh->sides,
                              .side_count = has_boundary ? mesh->side_count : 0};
}

kerf_operator library_operator(kerf_context *opened, const char *name, const box *mesh,
                               const double *parameters, int count) {
  const kerf_operator_spec spec = library_describe(name, mesh, parameters, count);
  kerf_operator op;
  ASSERT_OK(kerf_operator_create(opened, &spec, &op, &error));
  return op;
}

kerf_array library_upload(const kerf_space *space, const double *values) {
  kerf_array vector;
  ASSERT_OK(kerf_space_vector(space, values, &vector, &error));
  return vector;
}

double *library_download(kerf_array vector) {
  double *values = box_zeros(vector.count);
  ASSERT_OK(kerf_array_read(context.device, values, vector, &error));
  return values;
}

double *library_apply(const kerf_space *space, kerf_linear linear, const double *values) {
  const kerf_array u = library_upload(space, values), out = library_upload(space, values);
  kerf_graph graph = {0};
  ASSERT_OK(linear.record(linear.self, &graph, u, out, &error));
  ASSERT_OK(kerf_graph_run(space->context, &graph, &error));
  return library_download(out);
}

kerf_jacobi library_jacobi(kerf_operator *op, const double *is_free) {
  const kerf_jacobi jacobi = {op->context, library_upload(&op->space, is_free)};
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_linearize(op, &graph, library_upload(&op->space, NULL), &error));
  ASSERT_OK(kerf_operator_diagonal(op, &graph, jacobi.diagonal, &error));
  ASSERT_OK(kerf_jacobi_invert(&jacobi, &graph, library_upload(&op->space, is_free), &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  return jacobi;
}
