/* The parts of the text for a terminal, which Markdown and the mail share. */
#pragma once

#include "report/table.h"
#include "report/text/outline.h"

/* text.c, findings.c, replay.c and evidence.c */

/* One machine: its headline, totals and notes. The findings of a run are those of the whole report.
 */
void lnt_text_section(const LntSection *section, bool with_findings, LntOutput *out);

/* A report's new incidents, under a heading for each verdict. */
void lnt_text_news(const LntReport *report, LntOutlineLimits limits, LntOutput *out);

/* The same as a terminal shows them, and then those that are still open, accepted or muted. */
void lnt_text_findings(const LntReport *report, LntOutput *out);

/* The incidents of a replay on all machines, in the order of time, each with its worst findings. */
void lnt_text_replay(const LntReport *report, LntOutput *out);

/* For a replay with --all: each time that a machine raised a finding. */
void lnt_text_all_raised(const LntSection *section, LntOutput *out);

/* Cells of a table with one line a finding: its verdict, change and interval; its name. */
void lnt_text_add_change(LntTable *table, const LntEntry *entry);
void lnt_text_add_name(LntTable *table, const LntEntry *entry);

void lnt_text_evidence(const LntSection *section, const LntEvidence *evidence, LntOutput *out);

/* plot.c: a series drawn with characters. */

/* Appends the plot and its key, as wide as the terminal allows. In Markdown it is a code block.
 * Nothing if the series has fewer than two runs or no value. */
void lnt_plot(const LntSeriesView *view, LntOutput *out);

/* A block character for each of the newest runs of an entry's series or total, or a space for one
 * that has no value. "" if none has. */
char *lnt_spark_text(const LntSection *section, const LntEntry *entry);

/* block.c: documents that are written either as text or as Markdown. */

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
