/* Documents that are written either as text or as Markdown, within the size that GitHub takes. */
#pragma once

#include "engine/view.h"
#include "report/table.h"

/* GitHub refuses a comment of more than 65,536 characters. The rest is left for a bot's own words.
 */
enum { LNT_MARKDOWN_LIMIT = 60000 };

/* In Markdown, cuts what is over the limit at the end of a line, and says so. */
void lnt_markdown_fit(LntOutput *out);

/* Each appends a block in out->format, which is text or Markdown, and escapes its text. */
void lnt_block_heading(LntOutput *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void lnt_block_line(LntOutput *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Nothing if it has no rows. */
void lnt_block_table(LntOutput *out, const char *title, const LntTable *table);
/* A table that holds the newest of `count` rows, with a title that says so. */
void lnt_block_newest(LntOutput *out, const char *title, const LntTable *table, guint count);

/* A table of the findings on one series. `note` comes before a finding's remarks. */
LntTable *lnt_changes_table_new(void);
void lnt_changes_table_add(LntTable *table, const LntEntry *entry, const char *note);
