/* Rows of cells that can be written as aligned text, CSV, JSON or Markdown. */
#pragma once

#include "report/json.h"
#include "report/output.h"

typedef struct LntTable LntTable;

/* `header` has the columns' names, with commas between them. A column whose name starts with '>' is
 * aligned to the right, and the '>' is no part of its name. */
LntTable *lnt_table_new(const char *header);
void lnt_table_free(LntTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTable, lnt_table_free)

/* Each adds the next cell, row by row. NULL and NAN are empty, and null in JSON. */
void lnt_table_text(LntTable *table, const char *text);
void lnt_table_take(LntTable *table, char *text); /* frees `text` */
void lnt_table_number(LntTable *table, double value);
void lnt_table_flag(LntTable *table, bool value);

/* As lnt_table_take, with a style for a terminal. */
void lnt_table_styled(LntTable *table, char *text, LntStyle style);

/* Each adds a cell for each argument. */
#define LNT_TABLE_TEXTS(table, ...) lnt_table_texts(table, LNT_ITEMS(const char *, __VA_ARGS__))
#define LNT_TABLE_NUMBERS(table, ...) lnt_table_numbers(table, LNT_ITEMS(double, __VA_ARGS__))
void lnt_table_texts(LntTable *table, const char *const *texts, size_t count);
void lnt_table_numbers(LntTable *table, const double *values, size_t count);

guint lnt_table_rows(const LntTable *table);

/* The object of one row, counted from 0. */
json_object *lnt_table_row_to_json(const LntTable *table, guint row);

/* An array with an object for each row: as a tree, for a short table, or written row by row. */
json_object *lnt_table_to_json(const LntTable *table);
void lnt_table_write_json(const LntTable *table, LntJsonStream *stream, const char *key);

/* Aligned text, each line starting with `indent`. Columns that are wholly empty are left out. */
void lnt_table_write_text(const LntTable *table, LntOutput *out, const char *indent, bool header);

void lnt_table_write_csv(const LntTable *table, GString *out);
void lnt_table_write_csv_rows(const LntTable *table, GString *out); /* without the header */
void lnt_table_write_markdown(const LntTable *table, GString *out);

/* In out->format, which is not HTML. `name`, a literal, is the key of its array in JSON. */
void lnt_table_write(const LntTable *table, const char *name, LntOutput *out);
