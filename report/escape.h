/* Users' text stays text. Each function appends `text` to `out`. */
#pragma once

#include <glib.h>

/* Control characters, bidirectional overrides and bytes that are not UTF-8 become \n, \x1b, ... */
void lnt_escape_terminal(GString *out, const char *text);

/* For an element's content or a quoted attribute. */
void lnt_escape_html(GString *out, const char *text);

/* For a line or a table cell of GitHub's Markdown. It makes no link and mentions nobody. */
void lnt_escape_markdown(GString *out, const char *text);

/* One CSV cell, which a spreadsheet will not run as a formula. */
void lnt_escape_csv(GString *out, const char *text);

/* The columns that lnt_escape_terminal's text takes. */
guint lnt_terminal_width(const char *text);
