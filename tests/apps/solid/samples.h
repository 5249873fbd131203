/* Every material of templates/physics, with constants of about 1. */
#ifndef TESTS_SOLID_SAMPLES_H
#define TESTS_SOLID_SAMPLES_H

typedef struct {
  const char *name;
  const char *constants; /* all of them, as members of a Lua table */
} sample;

static const sample SAMPLES[] = {
    {"neo_hookean", "lambda = 1.5, mu = 1"},
    {"plastic", "bulk = 2, mu = 1, yield_stress = 0.1, hardening = 0.3, saturation = 0.05, "
                "saturation_rate = 8"},
    {"linear", "lambda = 1.5, mu = 1"},
    {"neo_hookean_split", "bulk = 2, mu = 1"},
    {"mooney_rivlin", "lambda = 1.5, mu1 = 0.7, mu2 = 0.3"},
    {"ogden", "bulk = 2, mu = { 1.4, 0.02, -0.05 }, alpha = { 1.3, 5, -2 }"},
    {"hencky", "lambda = 1.5, mu = 1"},
    {"fibre", "lambda = 1.5, mu = 1, k1 = 0.8, k2 = 0.6, direction = { 0.6, 0.48, 0.64 }"},
    {"viscoelastic", "bulk = 2, mu = 0.6, viscous_mu = 0.5, relaxation_time = 0.7"},
};

#endif
