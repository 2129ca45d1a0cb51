/* Dates as programs and people write them. One with no zone is in UTC. */
#pragma once

#include <stdbool.h>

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

LntDate lnt_date_parse(const char *text);

/* Reads a date that ends with a year of two digits. Only for text that must be a date, since
 * 1.2.24 is a version anywhere else. */
LntDate lnt_date_parse_short(const char *text);

/* The time if there is only one way to read `text`; else, and for NULL, LNT_NO_TIME. */
gint64 lnt_date_time(const char *text);

/* The time of a count of seconds since 1970; LNT_NO_TIME if it is NAN or out of range. */
gint64 lnt_date_from_seconds(double seconds);

/* A time as the name of a run: ISO 8601, and only the day if it is midnight. */
char *lnt_date_name(gint64 time);
