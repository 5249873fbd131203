#include "tests/hip/amd.h"

#include "generator/build/machine.h"
#include "generator/build/toolchain.h"

#include <stdlib.h>

bool test_has_hipcc(const char *architecture, const char *name) {
  kerf_error error = {0};
  kerf_text versions = {0};
  const kerf_status status = kerf_machine_check_hipcc(architecture, &versions, &error);
  kerf_text_release(&versions);
  return test_available(status == KERF_OK, name, error.message);
}

static const char *after(const char *label, const char *text) {
  ASSERT_CONTAINS(text, label);
  return strstr(text, label) + strlen(label);
}

static int number_after(const char *label, const char *text) {
  return (int)strtol(after(label, text), NULL, 10);
}

/* Returns the path of the first source. */
static const char *generate(const char *target, const char *request) {
  const char *output;
  const int code = test_shell(&output, "build/bin/kerf gen %s --target %s -o '%s'", request, target,
                              test_path("sources"));
  ck_assert_msg(code == 0, "%s: %.2000s", request, output);
  return test_format("%.*s", (int)strcspn(output, "\n"), output);
}

test_amd_kernel test_amd_compile(const char *architecture, const char *request) {
  kerf_error error;
  kerf_target target;
  ASSERT_OK(kerf_target_resolve(test_format("hip:%s", architecture), &target, &error));
  const char *path = generate(target.name, request), *report;
  test_amd_kernel kernel = {.source = test_read(path)};
  const char *flags = after("Compile with: ", kernel.source);
  const char *compiler =
      test_format("%s %.*s", kerf_toolchain_of(&target)->compiler, (int)strcspn(flags, "*"), flags);
  int code = test_shell(&report,
                        "cd build/lib/kerf && %s --cuda-device-only --no-gpu-bundle-output "
                        "-Rpass-analysis=kernel-resource-usage -c '%s' -o '%s.o'",
                        compiler, path, path);
  ck_assert_msg(code == 0 && !strstr(report, "warning"), "%s: %.2000s", request, report);
  kernel.scratch_bytes = number_after("ScratchSize [bytes/lane]: ", report);
  kernel.lds_bytes = number_after("LDS Size [bytes/block]: ", report) +
                     number_after("), arguments, ", kernel.source);

  code = test_shell(&kernel.disassembly,
                    "cd build/lib/kerf && \"$(%s -print-prog-name=llvm-objdump)\" -d '%s.o'",
                    compiler, path);
  ck_assert_msg(code == 0, "%s: %.2000s", request, kernel.disassembly);
  ASSERT_CONTAINS(kernel.disassembly, "s_endpgm");
  return kernel;
}
