/* Reads roofline.csv, up to its quoted columns. Rows count from 0, after the heading. */
#ifndef TESTS_ROOFLINE_TABLE_H
#define TESTS_ROOFLINE_TABLE_H

const char *table_text(const char *csv, int row, const char *column);

/* The cell must hold a number. */
double table_number(const char *csv, int row, const char *column);

int count_of(const char *text, const char *part);

#endif
