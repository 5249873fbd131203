/* One HTML page that needs no other file and runs no script. Every string given here is plain
 * text, and is escaped. Plots are added with kerf_plot_draw. */
#ifndef KERF_REPORT_H
#define KERF_REPORT_H

#include <kerf/plot.h>

void kerf_report_begin(kerf_text *page, const char *title);
void kerf_report_end(kerf_text *page);

void kerf_report_heading(kerf_text *page, const char *format, ...) KERF_PRINTF(2);

typedef enum { KERF_REPORT_PLAIN, KERF_REPORT_WARNING, KERF_REPORT_FAILURE } kerf_report_tone;

void kerf_report_paragraph(kerf_text *page, kerf_report_tone tone, const char *format, ...)
    KERF_PRINTF(3);

/* Preformatted text, folded away under a title. */
void kerf_report_listing(kerf_text *page, const char *title, const char *listing);

/* A list of facts: begin, facts, end. */
void kerf_report_facts_begin(kerf_text *page);
void kerf_report_fact(kerf_text *page, const char *name, const char *format, ...) KERF_PRINTF(3);
void kerf_report_facts_end(kerf_text *page);

/* A table of numbers: begin, rows, end. */
void kerf_report_table_begin(kerf_text *page, const char *const *headings, int columns);
void kerf_report_row(kerf_text *page, const char *const *cells, int columns);
void kerf_report_table_end(kerf_text *page);

#endif
