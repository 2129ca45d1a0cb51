/* Where and how a result is written, and how users' text stays text in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Two arguments for a function: an array of the items, and its length. */
#define LNT_ITEMS(Type, ...) (Type[]){__VA_ARGS__}, G_N_ELEMENTS(((Type[]){__VA_ARGS__}))

typedef enum {
    LNT_FORMAT_TEXT,
    LNT_FORMAT_JSON,
    LNT_FORMAT_CSV,
    LNT_FORMAT_MARKDOWN,
    LNT_FORMAT_HTML,
    LNT_FORMATS,
} LntFormat;

#define LNT_DEFAULT_STORE "lnt-analyze.db"

/* The paths that a suggested command needs to see what this one saw. Each may be NULL. */
typedef struct {
    const char *db, *config, *repo;
} LntOrigin;

typedef struct {
    GString *text;
    LntFormat format;
    bool colour;
    guint columns; /* of the terminal; 0 if it is none */
    LntOrigin origin;
    /* Writes `text` out and empties it; or NULL, where all of it is wanted at the end. */
    void (*drain)(gpointer data);
    gpointer drain_data;
} LntOutput;

typedef enum {
    LNT_STYLE_PLAIN,
    LNT_STYLE_STRONG,
    LNT_STYLE_FAINT,
    LNT_STYLE_BAD,
    LNT_STYLE_GOOD,
    LNT_STYLE_DOUBT,
} LntStyle;

/* Lets the text so far be written out, if there is much. A writer of long output calls it between
 * its pieces. */
void lnt_output_drain(LntOutput *out);

/* Appends text for a terminal, with its control characters made visible. */
void lnt_output_put(LntOutput *out, LntStyle style, const char *text);

/* The same, formatted, and ends the line. */
void lnt_output_line(LntOutput *out, LntStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A line of `phrase` between two literals, or nothing if `phrase` is NULL. Frees `phrase`. */
void lnt_output_phrase(LntOutput *out, LntStyle style, const char *before, char *phrase,
                       const char *after);

/* Each of these appends `text` to `out`. */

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
