#include "tests/runtime/operator/variant.h"

enum { REQUEST_LIMIT = 64 };

static kerf_error error;

kerf_request variant_request(variant physics, const char *name, kerf_shape shape) {
  const char *text = test_read(test_format("tests/runtime/operator/%s.lua", physics.file));
  return (kerf_request){name,
                        kerf_shapes[shape].name,
                        "f64",
                        physics.order,
                        .family = true,
                        .knobs = library_words(physics.knobs),
                        .physics_path = test_format("%s.lua", name),
                        .physics_text = test_format("%.*s%s }", (int)(strrchr(text, '}') - text),
                                                    text, physics.keys)};
}

const char *variant_build(const kerf_request *requests, int count, const char *vectors) {
  kerf_request *all = box_take(REQUEST_LIMIT, sizeof *all);
  memcpy(all, requests, count * sizeof *all);
  for (const char **name = library_words(vectors); *name; name++)
    all[count++] = (kerf_request){*name, all->element, all->precision, .order = all->order};
  return library_compile(all, count, false);
}

kerf_context *variant_open(const kerf_request *requests, int count, const char *vectors) {
  return library_load(variant_build(requests, count, vectors));
}

reference_cloud variant_gauss_points(const box *mesh, int count) {
  const kerf_index cells = mesh->plain->cell_count;
  kerf_quadrature rule;
  ASSERT_OK(kerf_quadrature_create(&mesh->plain->pool, KERF_HEX, count, false, &rule, &error));
  const reference_cloud cloud = {cells * rule.count,
                                 box_take((int64_t)cells * rule.count, sizeof *cloud.cells),
                                 box_take((int64_t)cells * rule.count, sizeof *cloud.places)};
  for (int i = 0; i < cloud.count; i++) {
    cloud.cells[i] = i % cells;
    memcpy(cloud.places[i], rule.points[i / cells], sizeof *rule.points);
    cloud.places[i][3] = rule.weights[i / cells];
  }
  return cloud;
}

kerf_operator variant_operator(kerf_context *context, kerf_operator_spec spec,
                               const reference_cloud *cloud) {
  const kerf_kernel *kernel = NULL;
  kerf_packets packets;
  kerf_operator op;
  ASSERT_OK(kerf_context_kernel(context, spec.name, &kernel, &error));
  ASSERT_OK(
      kerf_packets_create(&context->pool, cloud->cells, cloud->count, spec.numbering->cell_count,
                          kerf_kernel_slot(kernel, "places")->layout->nodes, &packets, &error));
  const kerf_part parts[] = {{spec.name, packets.cells, packets.count, false, false,
                              spec.parameters, .parameter_count = spec.parameter_count},
                             {spec.name, spec.sides, spec.side_count, true, false, spec.parameters,
                              .parameter_count = spec.parameter_count}};
  spec.parts = parts;
  spec.part_count = 1 + (spec.side_count > 0);
  ASSERT_OK(kerf_operator_create(context, &spec, &op, &error));
  const kerf_point_values places = {op.batches->places, *cloud->places, KERF_COUNT(*cloud->places)};
  ASSERT_OK(kerf_packets_write(&packets, &op, 0, places, &error));
  return op;
}

reference_results variant_results(kerf_operator *op, const double *u, const double *v) {
  const kerf_space *space = &op->space;
  const kerf_array state = library_upload(space, u), form = library_upload(space, v),
                   derivative = library_upload(space, u), diagonal = library_upload(space, u);
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_linearize(op, &graph, state, &error));
  ASSERT_OK(kerf_operator_apply(op, &graph, state, form, &error));
  ASSERT_OK(kerf_operator_jacobian(op, &graph, library_upload(space, v), derivative, &error));
  ASSERT_OK(kerf_operator_diagonal(op, &graph, diagonal, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  return (reference_results){library_download(form), library_download(derivative),
                             .diagonal = library_download(diagonal)};
}

void variant_assert_close(reference_results found, reference_results expected, int64_t count,
                          double tolerance) {
  assert_close("the form", found.form, expected.form, count, tolerance);
  assert_close("the derivative", found.derivative, expected.derivative, count, tolerance);
  assert_close("the diagonal", found.diagonal, expected.diagonal, count, tolerance);
}

bool variant_device_is_due(void) {
  return test_is_long() || !library_emulates_hip();
}
