#include <kerf/vtk.h>

#include "runtime/io/markup.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Writes the entry over the closing tags, and those after it. */
static kerf_status write_entry(kerf_pvd *collection, const kerf_text *entry, kerf_error *error) {
  KERF_TRY(kerf_text_check(entry, error));
  FILE *file = fopen(collection->path, collection->ending == 0 ? "we" : "r+e");
  const bool written = file && fseeko(file, collection->ending, SEEK_SET) == 0 &&
                       fprintf(file, "%s</Collection>\n</VTKFile>\n", entry->data) > 0;
  if (!file || fclose(file) != 0 || !written)
    return KERF_FAIL(error, "cannot write %s: %s", collection->path, strerror(errno));
  collection->ending += (int64_t)entry->length;
  return KERF_OK;
}

kerf_status kerf_pvd_add(kerf_pvd *collection, double time, const char *file, kerf_error *error) {
  kerf_text entry = {0};
  if (collection->ending == 0)
    kerf_text_print(&entry, "<?xml version=\"1.0\"?>\n"
                            "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
  kerf_text_print(&entry, "<DataSet timestep=\"%.17g\" part=\"0\" ", time);
  kerf_markup_wrap(&entry, "file=\"", file, "\"/>\n");
  const kerf_status status = write_entry(collection, &entry, error);
  kerf_text_release(&entry);
  return status;
}
