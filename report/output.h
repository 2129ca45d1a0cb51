/* Where and how a result is written. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    LNT_FORMAT_TEXT,
    LNT_FORMAT_JSON,
    LNT_FORMAT_CSV,
    LNT_FORMAT_MARKDOWN,
    LNT_FORMAT_HTML,
    LNT_FORMATS,
} LntFormat;

typedef struct {
    GString *text;
    LntFormat format;
    bool colour;
    guint columns; /* of the terminal; 0 if it is none */
} LntOutput;

typedef enum {
    LNT_STYLE_PLAIN,
    LNT_STYLE_STRONG,
    LNT_STYLE_FAINT,
    LNT_STYLE_BAD,
    LNT_STYLE_GOOD,
    LNT_STYLE_DOUBT,
} LntStyle;

/* Appends text for a terminal, with its control characters made visible. */
void lnt_output_put(LntOutput *out, LntStyle style, const char *text);

/* The same, formatted, and ends the line. */
void lnt_output_line(LntOutput *out, LntStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
