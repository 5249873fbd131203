#include <kerf/report.h>

#include "runtime/io/markup.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char style[] =
    ":root { color-scheme: light dark; }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 900px; margin: 2em auto;\n"
    "  padding: 0 1em; overflow-wrap: anywhere; }\n"
    "h1 { font-size: 1.6em; margin-bottom: .4em; }\n"
    "h2 { font-size: 1.2em; margin-top: 1.8em; border-bottom: 1px solid #8885; }\n"
    "svg { display: block; width: 100%; margin: 1em 0; break-inside: avoid; }\n"
    "dl { columns: 24em; }\n"
    "dl div { display: flex; gap: 1em; break-inside: avoid; }\n"
    "dt { flex: 0 0 9em; opacity: .7; }\n"
    "dd { margin: 0; }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: .2em 1em; text-align: right; border-bottom: 1px solid #8884; }\n"
    ".warning, .failure { padding: .5em .8em; border-left: 4px solid; white-space: pre-wrap; }\n"
    ".warning { border-color: #e0a01a; background: #e0a01a22; }\n"
    ".failure { border-color: #d63a3a; background: #d63a3a22; }\n"
    "details { margin-top: 2em; }\n"
    "summary { cursor: pointer; }\n"
    "pre { padding: 1em; background: #8881; overflow-x: auto; }\n";

void kerf_report_begin(kerf_text *page, const char *title) {
  kerf_text_print(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
                        "<meta name=\"viewport\" content=\"width=device-width\"/>\n");
  kerf_markup_wrap(page, "<title>", title, "</title>\n");
  kerf_text_print(page, "<style>\n%s</style>\n</head>\n<body>\n", style);
  kerf_markup_wrap(page, "<h1>", title, "</h1>\n");
}

void kerf_report_end(kerf_text *page) {
  kerf_text_print(page, "</body>\n</html>\n");
}

static void wrap_formatted(kerf_text *page, const char *opening, const char *closing,
                           const char *format, va_list arguments) {
  char *string = NULL;
  if (vasprintf(&string, format, arguments) < 0) {
    page->failed = true;
    return;
  }
  kerf_markup_wrap(page, opening, string, closing);
  free(string);
}

void kerf_report_heading(kerf_text *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  wrap_formatted(page, "<h2>", "</h2>\n", format, arguments);
  va_end(arguments);
}

void kerf_report_paragraph(kerf_text *page, kerf_report_tone tone, const char *format, ...) {
  static const char *const openings[] = {"<p>", "<p class=\"warning\">", "<p class=\"failure\">"};
  va_list arguments;
  va_start(arguments, format);
  wrap_formatted(page, openings[tone], "</p>\n", format, arguments);
  va_end(arguments);
}

void kerf_report_listing(kerf_text *page, const char *title, const char *listing) {
  kerf_markup_wrap(page, "<details><summary>", title, "</summary>\n");
  kerf_markup_wrap(page, "<pre>", listing, "</pre></details>\n");
}

void kerf_report_facts_begin(kerf_text *page) {
  kerf_text_print(page, "<dl>\n");
}

void kerf_report_fact(kerf_text *page, const char *name, const char *format, ...) {
  kerf_markup_wrap(page, "<div><dt>", name, "</dt>");
  va_list arguments;
  va_start(arguments, format);
  wrap_formatted(page, "<dd>", "</dd></div>\n", format, arguments);
  va_end(arguments);
}

void kerf_report_facts_end(kerf_text *page) {
  kerf_text_print(page, "</dl>\n");
}

static void add_row(kerf_text *page, const char *opening, const char *closing,
                    const char *const *cells, int columns) {
  kerf_text_print(page, "<tr>");
  for (int column = 0; column < columns; column++)
    kerf_markup_wrap(page, opening, cells[column], closing);
  kerf_text_print(page, "</tr>\n");
}

void kerf_report_table_begin(kerf_text *page, const char *const *headings, int columns) {
  kerf_text_print(page, "<table>\n");
  add_row(page, "<th>", "</th>", headings, columns);
}

void kerf_report_row(kerf_text *page, const char *const *cells, int columns) {
  add_row(page, "<td>", "</td>", cells, columns);
}

void kerf_report_table_end(kerf_text *page) {
  kerf_text_print(page, "</table>\n");
}
