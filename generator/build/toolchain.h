/* How the kernels of each kind of target are compiled and linked. */
#ifndef KERF_TOOLCHAIN_H
#define KERF_TOOLCHAIN_H

#include "generator/build/target.h"

#include <kerf/text.h>

/* Paths are relative to the prefix's lib/kerf. Commands are as Ninja reads them. */
typedef struct {
  const char *compiler;
  const char *flags;            /* in place of the target's own, or NULL to use those */
  const char *headers[3];       /* folders of headers that the kernels include, then NULL */
  const char *script;           /* a file that the compiler's command needs beside it, or NULL */
  const char *adapter;          /* the device adapter: an archive, or a C file */
  const char *adapter_compiler; /* for such a file */
  const char *linker;           /* the command, with its options */
} kerf_toolchain;

const kerf_toolchain *kerf_toolchain_of(const kerf_target *target);

/* Appends the options for a kernel's source, given those that the generator asks for. */
void kerf_toolchain_flags(const kerf_target *target, const char *generated, kerf_text *flags);

/* Appends what tells these compilers from others: their versions, and settings that they read from
 * the environment. Fails, with what to install, if they cannot compile for the target. */
kerf_status kerf_toolchain_describe(const kerf_target *target, kerf_text *description,
                                    kerf_error *error);

#endif
