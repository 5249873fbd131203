/* The task graph of a step for Graphviz, and the timeline of some steps for Perfetto. */
#include "apps/problem/record.h"

#include <kerf/comm.h>
#include <kerf/system.h>

/* The timeline travels in pieces of one size. */
typedef struct {
  int32_t rank, length;
  char text[1016];
} piece;

static kerf_status write_text(const run_record *record, const char *name, const kerf_text *text,
                              kerf_error *error) {
  const char *path = NULL;
  KERF_TRY(kerf_text_check(text, error));
  KERF_TRY(kerf_output_claim(record->output, name, &path, error));
  return kerf_file_write(path, text->data, text->length, error);
}

kerf_status record_write_graph(const run_record *record, const kerf_graph *graph,
                               kerf_error *error) {
  if (!record->output)
    return KERF_OK;
  kerf_text text = {0};
  kerf_status status = kerf_graph_describe(graph, &text, error);
  if (status == KERF_OK)
    status = write_text(record, RECORD_GRAPH, &text, error);
  kerf_text_release(&text);
  return status;
}

static kerf_status gather(const kerf_text *own, kerf_pool *scratch, kerf_text *all,
                          kerf_error *error) {
  piece *pieces = NULL;
  kerf_parcel arrived;
  const size_t size = sizeof pieces->text;
  KERF_TRY(kerf_text_check(own, error));
  KERF_TAKE(scratch, pieces, own->length / size + 1, error);
  for (size_t at = 0; at < own->length; at++)
    pieces[at / size].text[pieces[at / size].length++] = own->data[at];
  const kerf_parcel sent = {pieces, (int64_t)(own->length / size + 1)};
  KERF_TRY(kerf_comm_route(scratch, sent, sizeof *pieces, &arrived, error));
  pieces = arrived.items;
  for (int64_t i = 0; i < arrived.count; i++)
    kerf_text_append(all, pieces[i].text, pieces[i].length);
  return KERF_OK;
}

static void print_names(kerf_text *text) {
  static const char *const lanes[] = {"bulk stream", "urgent stream"};
  static const char format[] = "%s\n{\"name\": \"%s_name\", \"ph\": \"M\", \"pid\": %d, "
                               "\"tid\": %d, \"args\": {\"name\": \"%s %d\"}}";
  for (int rank = 0; rank < kerf_ranks(); rank++) {
    kerf_text_print(text, format, rank ? "," : "", "process", rank, 0, "rank", rank);
    for (int lane = 0; lane < KERF_COUNT(lanes); lane++)
      kerf_text_print(text, format, ",", "thread", rank, lane, lanes[lane], rank);
  }
}

kerf_status record_write_timeline(const run_record *record, const kerf_text *events,
                                  kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_text text = {0};
  kerf_text_print(&text, "{\"traceEvents\": [");
  if (record->output)
    print_names(&text);
  kerf_status status = gather(events, &scratch, &text, error);
  kerf_text_print(&text, "\n]}\n");
  if (status == KERF_OK && record->output)
    status = write_text(record, RECORD_TIMELINE, &text, error);
  kerf_text_release(&text);
  kerf_pool_release(&scratch);
  return status;
}
