/* A graph as Graphviz text, and a run of it as Chrome trace events. */
#include "runtime/graph/plan.h"

#include <inttypes.h>

static void print_name(const task *each, kerf_text *text) {
  const kerf_message *message = &each->message;
  kerf_text_print(text, "%s", each->label);
  if (each->kind == TASK_MESSAGE)
    kerf_text_print(text, " %s rank %d",
                    !message->sent.count      ? "from"
                    : message->received.count ? "with"
                                              : "to",
                    message->peer);
}

kerf_status kerf_graph_describe(const kerf_graph *graph, kerf_text *text, kerf_error *error) {
  static const char *const colours[] = {"lightblue", "orange", "palegreen"};
  KERF_TRY(kerf_graph_link(graph, error));
  kerf_text_print(text, "digraph tasks {\n  node [shape=box, style=filled];\n");
  for (const task *each = graph->plan ? graph->plan->first : NULL; each; each = each->next) {
    kerf_text_print(text, "  t%d [fillcolor=%s, label=\"", each->number, colours[each->lane]);
    print_name(each, text);
    if (each->kind == TASK_KERNEL)
      kerf_text_print(text, "\\n%" PRId64 " to %" PRId64 "\"];\n", each->begin, each->end);
    else
      kerf_text_print(text, "\\n%zu bytes\"];\n", each->regions[0].end - each->regions[0].begin);
    for (int k = 0; k < each->before_count; k++)
      kerf_text_print(text, "  t%d -> t%d;\n", each->before[k], each->number);
  }
  kerf_text_print(text, "}\n");
  return kerf_text_check(text, error);
}

/* Messages overlap each other, so they are the asynchronous kind of event, which has two ends. */
static void print_event(const unit *own, const char *phase, double seconds, kerf_text *text) {
  kerf_text_print(text, ",\n{\"name\": \"%s", own->count > 1 ? "replay from " : "");
  print_name(own->first, text);
  kerf_text_print(text, "\", \"ph\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %.3f, ", phase,
                  kerf_rank(), own->lane, 1e6 * seconds);
}

kerf_status kerf_plan_trace(const struct kerf_plan *plan, double start, kerf_error *error) {
  kerf_text *text = plan->context->timeline;
  const double epoch = plan->context->epoch;
  for (int i = 0; i < plan->unit_count; i++) {
    const unit *own = &plan->units[i];
    double times[2];
    for (int end = 0; end < 2 && own->lane == LANE_HOST; end++) {
      print_event(own, end ? "e" : "b", own->seconds[end] - epoch, text);
      kerf_text_print(text, "\"cat\": \"message\", \"id2\": {\"local\": %d}}", i);
    }
    if (own->lane == LANE_HOST)
      continue;
    for (int end = 0; end < 2; end++)
      KERF_TRY(kerf_adapter_elapsed(plan->origin, own->times[end], &times[end], error));
    print_event(own, "X", start - epoch + times[0], text);
    kerf_text_print(text, "\"dur\": %.3f}", 1e6 * (times[1] - times[0]));
  }
  return kerf_text_check(text, error);
}
