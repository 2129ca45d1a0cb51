/* The frame of every HTML page: one file that opens from disk and can load nothing else.
 *
 * assets/page.css gives it the light and dark colours (as custom properties), and styles for
 * headings, links, tables, `.card`, `.badge`, `.number`, `.faint`, `.bad`, `.good` and `.doubt`. */
#pragma once

#include "report/json.h"
#include "report/output.h"

typedef struct {
    const char *title; /* of the browser's tab; not yet escaped */
    /* Embedded assets. Each list ends with NULL, or is NULL. The scripts run as one, after the
     * body. No other script can run, so `onclick` and its like do nothing. */
    const char *const *styles, *const *scripts;
} LntPage;

/* Between these two, the caller appends the content of <main>. */
void lnt_page_begin(GString *out, const LntPage *page);
void lnt_page_end(GString *out, const LntPage *page);

/* Embeds data that a script reads with JSON.parse(document.getElementById(id).textContent).
 * Whatever its strings hold stays data. `id` is a literal. */
void lnt_page_data(GString *out, const char *id, json_object *data);

/* The same for data that the caller writes to the stream between these two. */
LntJsonStream lnt_page_begin_data(LntOutput *out, const char *id);
void lnt_page_end_data(const LntJsonStream *stream);

/* Text for such data, with its control characters made visible, as everywhere else. NULL gives
 * null. `take` frees its argument. */
json_object *lnt_page_text(const char *text);
json_object *lnt_page_take(char *text);

/* A number to draw, without the digits that no page shows. */
json_object *lnt_page_figure(double value);

/* The CSS class of a style. */
json_object *lnt_page_tone(LntStyle style);

/* A JSON array of the arguments. */
#define LNT_PAGE_LIST(...) lnt_page_list(LNT_ITEMS(json_object *, __VA_ARGS__))
json_object *lnt_page_list(json_object *const *items, size_t count);
