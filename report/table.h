/* Rows of cells that can be written as aligned text, CSV, JSON or Markdown. */
#pragma once

#include "report/json.h"
#include "report/output.h"

typedef struct LntTable LntTable;

/* `name` is the key of its array in JSON. `columns` ends with NULL; one that starts with '>' is
 * aligned to the right, and the '>' is no part of its name. All are literals. */
LntTable *lnt_table_new(const char *name, const char *const *columns);
void lnt_table_free(LntTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntTable, lnt_table_free)

/* Each adds the next cell, row by row. NULL and NAN are empty, and null in JSON. */
void lnt_table_text(LntTable *table, const char *text);
void lnt_table_take(LntTable *table, char *text); /* frees `text` */
void lnt_table_number(LntTable *table, double value);
void lnt_table_flag(LntTable *table, bool value);

/* Styles the last cell on a terminal. */
void lnt_table_style(LntTable *table, LntStyle style);

guint lnt_table_rows(const LntTable *table);

/* An array with an object for each row. */
json_object *lnt_table_to_json(const LntTable *table);

/* Aligned text, each line starting with `indent`. Columns that are wholly empty are left out. */
void lnt_table_write_text(const LntTable *table, LntOutput *out, const char *indent, bool header);

/* In out->format, which is not HTML. */
void lnt_table_write(const LntTable *table, LntOutput *out);
