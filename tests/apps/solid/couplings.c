/* What every second field must do: go with other materials and conditions, with ranks, targets and
 * restarts, and reach ParaView. And what is refused. */
#include "tests/apps/solid/coupled.h"

#include <stdlib.h>

enum { POROUS, DAMAGED, MIXED, KIND_COUNT };

/* Newton ends at 1e-9 of the forces, and these small cases lose up to three digits of that. */
static const double SOLVED = 1e-6;

/* The keys that add each field to an elastic material, whose name follows. */
static const char *const keys[] = {
    "biot = 0.6, storativity = 0.0625, mobility = 1.5, model = 'poroelastic', skeleton",
    "damage = { toughness = 10, length = 10 }, model", "mixed = true, model"};

static const char *write_solid(int kind, const char *rest) {
  return test_write("case.lua", test_format("return { problem = 'solid', order = %d,\n%s }\n",
                                            kind == DAMAGED ? 1 : 2, rest));
}

/* Two layers in a sleeve, of which the upper is plain. */
static const char *write_layers(int kind, double load) {
  test_write("layers.geo", test_read("tests/apps/solid/layers.geo"));
  return write_solid(
      kind,
      test_format("mesh = { file = 'layers.geo', unit = 'm' }, solver = { tolerance = 1e-9 },\n"
                  "materials = { { on = 'upper', model = 'linear', lambda = 1, mu = 2 },\n"
                  "              { on = 'lower', lambda = 2, mu = 3, %s = 'linear' } },\n"
                  "boundaries = { { on = 'top', type = 'traction', value = { 0, 0, %.17g } },\n"
                  "               { on = 'rest', type = 'slip' } },\n"
                  "monitors = { { type = 'points', name = 'p',\n"
                  "               at = { { 0, 0, 0.5 }, { 0, 0, 1 }, { 0, 0, 2 } } } }",
                  keys[kind], load));
}

/* Each layer's strain is uniform. At 0.1 the lower has lambda + 2 mu = 8, with biot^2 / storativity
 * more if it is porous. If it is damaged, d = 2 W / (2 W + G / l) with the energy W = 0.04. */
START_TEST(a_coupled_material_stands_beside_a_plain_one) {
  const double kept = 1 - 1e-5, damage = 0.08 * kept / (0.08 * kept + 1);
  const double moduli[] = {8 + 0.36 / 0.0625, 8 * (kept * pow(1 - damage, 2) + 1e-5), 8};
  const double seconds[] = {-0.06 / 0.0625, damage, -0.4}, load = 0.1 * moduli[_i];
  run_case(write_layers(_i, load), "order=%d", _i == DAMAGED ? 1 : 2);
  expect_close(last_of(column_of("p", "uz2")), 0.1, SOLVED, "the lower layer's stretch");
  expect_close(last_of(column_of("p", "uz3")), 0.1 + load / 5, SOLVED, "that of both");
  expect_close(last_of(column_of("p", _i == DAMAGED ? "d1" : "p1")), seconds[_i], SOLVED,
               "the second field");
  if (_i == DAMAGED)
    ck_assert_double_eq(last_of(column_of("p", "d3")), 0);
}

/* A platen crushes a cube by a fifth, while a fluid presses on its side. The state is uniform, so
 * Nitsche's method leaves no overlap, and the true stress is that pressure. */
START_TEST(contact_and_follower_pressure_bear_on_the_total_stress) {
  const char *file = write_solid(
      _i, test_format("mesh = { box = { cells = { 2, 1, 2 } } }, solver = { tolerance = 1e-9 },\n"
                      "materials = { { on = 'rest', lambda = 20, mu = 3, %s = 'neo_hookean' } },\n"
                      "boundaries = { { on = { 'xmin', 'ymin', 'zmin' }, type = 'slip' },\n"
                      "  { on = 'xmax', type = 'pressure', value = 0.5 },\n"
                      "  { on = 'zmax', type = 'contact', name = 'platen', shape = 'platen',\n"
                      "    centre = { 0, 0, 1 }, normal = { 0, 0, -1 },\n"
                      "    value = function(_, _, _, t) return { 0, 0, -0.2 * t } end } },\n"
                      "monitors = { { type = 'points', name = 'p', at = { { 1, 1, 1 } } } }",
                      keys[_i]));
  run_case(file, "analysis.type=quasistatic analysis.steps=4");
  const double area = (1 + last_of(column_of("p", "ux1"))) * (1 + last_of(column_of("p", "uy1")));
  expect_close(last_of(column_of("p", "uz1")), -0.2, SOLVED, "the crushed face");
  expect_close(number("results.p[0].stress[0]"), -0.5, SOLVED, "the stress under the fluid");
  expect_close(number("results.p[0].stress[2]") * area, last_of(column_of("forces", "platen_fz")),
               SOLVED, "the platen's force");
  ck_assert_double_eq(number("totals.cuts"), 0);
}

/* The displacement's own block is indefinite here, unless the cycle leaves out how the pressure's
 * stress turns with the body. */
START_TEST(a_fluid_may_press_with_ten_shear_moduli) {
  const int kind = _i ? MIXED : POROUS;
  const char *file = write_solid(
      kind,
      test_format("mesh = { box = { cells = { 3, 3, 3 } } },\n"
                  "materials = { { on = 'rest', lambda = 3000, mu = 3, %s = 'neo_hookean' } },\n"
                  "boundaries = { { on = { 'xmin', 'ymin', 'zmin' }, type = 'slip' },\n"
                  "               { on = 'rest', type = 'pressure', value = 30 } },\n"
                  "monitors = { { type = 'points', name = 'p', at = { { 1, 1, 1 } } } }",
                  keys[kind]));
  run_case(file, "%s", _i ? "" : "'materials[1].lambda=2' 'materials[1].storativity=1e-4'");
  expect_close(number("results.p[0].stress[0]"), -30, SOLVED, "the stress under the fluid");
  ck_assert_double_eq(number("totals.cuts"), 0);
}

/* The examples, made small. Each has four steps in two seconds, and a probe of both fields. The
 * plate is unloaded after the first second, so its damage then rests on its history. */
static const struct {
  const char *file, *words, *probe, *columns[2];
  const char *field;
} samples[] = {{TERZAGHI, "'mesh.box.cells={1,1,6}'", "ends", {"uz2", "p1"}, "pore_pressure"},
               {NOTCH,
                "cells=15 solver.tolerance=1e-9 'monitors[1].at[1]={0.5,0,0}' "
                "'boundaries[2].value=function(_,_,_,t)return{0,2e-6*t*(2.2-t),0}end'",
                "probes",
                {"uy4", "d1"},
                "damage"},
               {RUBBER,
                "cells=2 'boundaries[2].value=function(_,_,_,t)return{0,3e4*t,0}end'",
                "tip",
                {"uy1", "p1"},
                "pressure"}};

typedef struct {
  test_series fields[2];
} probed;

static probed run_sample(int kind, const char *words) {
  run_case(samples[kind].file,
           "%s analysis.type=quasistatic analysis.stop=2 analysis.steps=4 "
           "'monitors[2]={type=\"fields\",name=\"f\"}' %s",
           samples[kind].words, words);
  return (probed){{column_of(samples[kind].probe, samples[kind].columns[0]),
                   column_of(samples[kind].probe, samples[kind].columns[1])}};
}

static void expect_same(int kind, probed found, probed expected, const char *name) {
  for (int f = 0; f < 2; f++) {
    ck_assert_int_eq(found.fields[f].count, expected.fields[f].count);
    expect_below(distance(found.fields[f], expected.fields[f], 1) / peak_of(expected.fields[f]),
                 SOLVED, "%s: %s, %s", samples[kind].field, name, samples[kind].columns[f]);
  }
}

START_TEST(ranks_agree) {
  const probed alone = run_sample(_i, "");
  expect_same(_i, run_sample(_i, "-n 2"), alone, "2 ranks");
  expect_same(_i, run_sample(_i, "-n 3"), alone, "3 ranks");
}

START_TEST(the_emulator_agrees) {
  const probed expected = run_sample(_i, "analysis.stop=0.5 analysis.steps=1 --target cpu");
  expect_same(_i, run_sample(_i, "analysis.stop=0.5 analysis.steps=1 --target emu:cuda"), expected,
              "emu:cuda");
}

START_TEST(a_restart_gives_the_uninterrupted_result) {
  const int kind = _i % KIND_COUNT;
  const probed whole = run_sample(kind, "");
  run_sample(kind, "analysis.stop=1 analysis.steps=2 checkpoint.every_steps=1");
  const probed resumed = run_sample(kind, _i < KIND_COUNT ? "--restart" : "--restart -n 2");
  ASSERT_CONTAINS(output, "resum");
  expect_same(kind, resumed, whole, "restart");
}

static double read_frame(int kind, const char *place) {
  const char *line = test_format(TEST_PYTHON " tests/apps/solid/second_field.py '%s' %s %s",
                                 test_path("out/f.vtu"), samples[kind].field, place);
  ck_assert_msg(test_run((const char *const[]){"sh", "-c", line, NULL}, &output) == 0, "%.2000s",
                output);
  return strtod(output, NULL);
}

/* The probe is at a node, so they differ by rounding. */
START_TEST(paraview_gets_the_pore_pressure_and_damage) {
  const double expected = last_of(run_sample(_i, "").fields[1]);
  expect_close(read_frame(_i, _i == POROUS ? "0.5 0.5 0" : "0.5 0 0"), expected, 1e-12,
               samples[_i].field);
}

/* Of lambda ln J, the displacement keeps the share of one shear modulus. */
START_TEST(paraview_gets_the_mixed_pressure) {
  run_case(write_solid(MIXED,
                       "mesh = { box = { cells = { 1, 1, 1 } } },\n"
                       "materials = { { on = 'rest', model = 'neo_hookean', lambda = 100, mu = 1,\n"
                       "                mixed = true } },\n"
                       "boundaries = { { on = 'zmax', type = 'slip', value = -0.01 },\n"
                       "               { on = 'rest', type = 'slip' } }"),
           "'monitors={{type=\"fields\",name=\"f\"}}'");
  expect_close(read_frame(MIXED, "1 1 1"), -99 * log(0.99), SOLVED, "pressure");
}

#define CRACKS "damage={toughness=1,length=1}"
#define SECOND "'materials[2]={on=1,model=\"linear\",lambda=1,mu=1,"
#define MOVING "analysis.type=dynamic analysis.stop=1 analysis.steps=1 'materials[1].density=1'"
#define POINTS "'material_points={}' "

static const struct {
  int kind;
  const char *words, *message;
} refusals[] = {
    {POROUS, "'materials[1].biot=1.5'", "materials[1].biot: is 1.5, but cannot be over 1"},
    {POROUS, "'materials[1].biot=0'", "materials[1].biot: "},
    {POROUS, "'materials[1].storativity=-1'", "materials[1].storativity: "},
    {POROUS, "'materials[1].mobility=-1'", "materials[1].mobility: "},
    {POROUS, "'materials[1].mobility=nil'", "materials[1].mobility: is missing"},
    {POROUS, "'materials[1].skeleton=sponge'", "materials[1].skeleton: "},
    {POROUS, "'materials[1].skeleton=poroelastic'", "materials[1].skeleton: "},
    {POROUS, "'materials[1].mixed=true'", "materials[1].mixed: "},
    {POROUS, "'materials[1]." CRACKS "'", "materials[1].damage: "},
    {POROUS, SECOND CRACKS "}'", "has damage, and an earlier one has \"poroelastic\""},
    {POROUS, "order=1", "order: is 1, and \"poroelastic\" has a pressure of one order less"},
    {POROUS, MOVING, "analysis.type: \"dynamic\" cannot go with \"poroelastic\""},
    {POROUS, "solver.type=direct", "solver.type: must be \"multigrid\" with \"poroelastic\""},
    {POROUS, POINTS, "material_points: cannot go with \"poroelastic\""},
    {DAMAGED, "'materials[1].damage=true'", "materials[1].damage: "},
    {DAMAGED, "'materials[1].damage.model=AT3'", "materials[1].damage.model: "},
    {DAMAGED, "'materials[1].damage.width=1'", "materials[1].damage.width: unknown key"},
    {DAMAGED, "'materials[1].damage.toughness=nil'", "damage.toughness: is missing"},
    {DAMAGED, "'materials[1].damage.toughness=0'", "materials[1].damage.toughness: "},
    {DAMAGED, "'materials[1].damage.length=nil'", "damage.length: is missing"},
    {DAMAGED, "'materials[1].damage.length=-1'", "materials[1].damage.length: "},
    {DAMAGED, "'materials[1].damage.residual=0'", "materials[1].damage.residual: "},
    {DAMAGED, "'materials[1].damage.residual=1'", "damage.residual: is 1, but must be under 1"},
    {DAMAGED, "'materials[1].mixed=true'", "materials[1].mixed: cannot go with damage"},
    {DAMAGED, SECOND "mixed=true}'", "has mixed = true, and an earlier one has damage"},
    {DAMAGED, "'boundaries[2]={on=\"xmax\",type=\"drained\"}'",
     "boundaries[2].type: \"drained\" needs a material with model = \"poroelastic\""},
    {DAMAGED, MOVING, "\"dynamic\" cannot go with damage"},
    {DAMAGED, "solver.type=jacobi", "must be \"multigrid\" with damage"},
    {DAMAGED, POINTS MOVING, "material_points: cannot go with a dynamic analysis"},
    {DAMAGED, POINTS "'materials={}'", "materials: is empty"},
    {DAMAGED, POINTS "'boundaries[2]={on=\"xmax\",type=\"pressure\",value=1}'",
     "boundaries[2]: material points take only"},
    {DAMAGED, POINTS "'boundaries[1].rotation={axis={1,0,0},centre={0,0,0},angle=5}'",
     "boundaries[1]: material points take only"},
    {MIXED, "'materials[1].mixed=1'", "materials[1].mixed: "},
    {MIXED, "'materials[1].model=plastic' 'materials[1].yield_stress=1'",
     "needs a material whose file has `volumetric`, and \"plastic\" has none"},
    {MIXED, "'materials[1].lambda=0'", "and here that modulus is 0; leave it out"},
    {MIXED, "order=1", "order: is 1, and mixed = true has a pressure of one order less"},
    {MIXED, MOVING, "\"dynamic\" cannot go with mixed = true"},
    {MIXED, "solver.type=direct", "must be \"multigrid\" with mixed = true"},
    {MIXED, POINTS, "material_points: cannot go with mixed = true"}};

START_TEST(a_mistake_is_refused_by_name) {
  const char *file = write_solid(
      refusals[_i].kind,
      test_format("mesh = { box = { cells = { 1, 1, 1 } } },\n"
                  "materials = { { on = 'rest', lambda = 2, mu = 3, %s = 'linear' } },\n"
                  "boundaries = { { on = 'xmin', type = 'clamp' } }",
                  keys[refusals[_i].kind]));
  assert_kerf(2, "check", file, settings(refusals[_i].words));
  ASSERT_CONTAINS(output, refusals[_i].message);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("couplings");
  TCase *refused = test_case(suite, "refusals"), *beside = test_case(suite, "neighbours"),
        *tests = test_case(suite, "runs");
  tcase_add_loop_test(refused, a_mistake_is_refused_by_name, 0, KERF_COUNT(refusals));
  add_sweep(test_case(suite, "ranks"), ranks_agree, 1, KIND_COUNT);
  add_sweep(tests, a_restart_gives_the_uninterrupted_result, 1, 2 * KIND_COUNT);
  if (test_has_vtk("second fields in ParaView")) {
    add_sweep(tests, paraview_gets_the_pore_pressure_and_damage, 1, MIXED);
    tcase_add_test(tests, paraview_gets_the_mixed_pressure);
  }
  if (test_is_long()) {
    tcase_add_loop_test(beside, a_coupled_material_stands_beside_a_plain_one, 0, KIND_COUNT);
    tcase_add_loop_test(test_case(suite, "contact"),
                        contact_and_follower_pressure_bear_on_the_total_stress, 0, KIND_COUNT);
    tcase_add_loop_test(test_case(suite, "fluid"), a_fluid_may_press_with_ten_shear_moduli, 0, 2);
    for (int kind = 0; kind < KIND_COUNT; kind++)
      tcase_add_loop_test(test_case(suite, test_format("emulated_%s", samples[kind].field)),
                          the_emulator_agrees, kind, kind + 1);
  }
  return suite;
}
