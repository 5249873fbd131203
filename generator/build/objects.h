/* The cache's store of compiled objects. Configurations have many kernels in common, and each of
 * those is compiled once. The store only saves work, so nothing here fails. */
#ifndef KERF_OBJECTS_H
#define KERF_OBJECTS_H

#include "generator/build/cache.h"

/* Copies a file that has a `source` from the store to the folder. False if it is not there. */
bool kerf_object_fetch(const kerf_cache_entry *entry, const kerf_cache_file *object,
                       const char *folder);

/* Copies it from the folder to the store. */
void kerf_object_keep(const kerf_cache_entry *entry, const kerf_cache_file *object,
                      const char *folder);

#endif
