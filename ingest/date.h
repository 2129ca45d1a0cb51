/* Parses dates as programs and people write them. A date with no zone is in UTC. */
#pragma once

#include "model/error.h"
#include "model/text.h"

/* The two ways to read 01/02/2024. Any other spelling gives the same time for both. */
enum { LNT_DAY_FIRST, LNT_MONTH_FIRST, LNT_DATE_ORDERS };

typedef struct {
    gint64 time[LNT_DATE_ORDERS]; /* LNT_NO_TIME where it is no date when read that way */
} LntDate;

static inline bool lnt_date_is_valid(LntDate date)
{
    return date.time[LNT_DAY_FIRST] != LNT_NO_TIME || date.time[LNT_MONTH_FIRST] != LNT_NO_TIME;
}

/* The time if there is only one way to read `text`; else, and for NULL, LNT_NO_TIME. */
gint64 lnt_date_time(const char *text);

/* The time of a count of seconds since 1970; LNT_NO_TIME if it is NAN or out of range. */
gint64 lnt_date_from_seconds(double seconds);

/* A time as the name of a run: ISO 8601, and only the day if it is midnight. */
char *lnt_date_name(gint64 time);

enum { LNT_DATE_EXAMPLE_SIZE = 128 };

/* What the dates of one table have shown of how they are written. Only all of them together say
 * whether 01/02/2024 is in January. It starts out zeroed. The first three fields hold a date and
 * its line, as an error message quotes them, or "". */
typedef struct {
    char against[LNT_DATE_ORDERS][LNT_DATE_EXAMPLE_SIZE]; /* the first that rules out that order */
    char ambiguous[LNT_DATE_EXAMPLE_SIZE];  /* the first that differs between the orders */
    char year_first[LNT_DATE_EXAMPLE_SIZE]; /* the first that looks like 24/01/31 */
    char last_short[LNT_DATE_EXAMPLE_SIZE]; /* the latest cell with a year of two digits */
} LntDateStyle;

/* Reads a cell that may or may not be a date, such as a revision, and learns from it. */
LntDate lnt_date_style_read(LntDateStyle *style, const char *text, gsize line);

/* The same for a column of times, where 31.01.24 and a count of seconds are dates too. */
LntDate lnt_date_style_read_time(LntDateStyle *style, const char *text, gsize line);

/* Whether lnt_date_style_read_time would find a date. */
bool lnt_date_is_time(const char *text);

/* LNT_DAY_FIRST, unless a date has ruled that out; then LNT_MONTH_FIRST. */
int lnt_date_style_order(const LntDateStyle *style);

/* After the last row: fails if the dates contradict each other or leave their order open. */
bool lnt_date_style_check(const LntDateStyle *style, GError **error);
