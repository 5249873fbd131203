/* Remembers what the generator wrote, since at a high order generating takes longer than all the
 * rest of a cached build. */
#ifndef KERF_RECALL_H
#define KERF_RECALL_H

#include "generator/generate.h"

/* As kerf_generate. The text is kept in cache/.texts, and used again only by the same program, byte
 * for byte, with the same arguments: the generator has no other input, as its templates are part of
 * the program. A text that cannot be kept, or is found damaged, is generated again. */
kerf_status kerf_recall_or_generate(const char *cache, const kerf_target *target,
                                    const kerf_request *requests, int count,
                                    kerf_generated *generated, kerf_error *error);

#endif
