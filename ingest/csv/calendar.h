/* The dates of one table. Only all of them together say whether 01/02/2024 is in January. */
#pragma once

#include "ingest/date.h"
#include "ingest/reading.h"

/* Starts out zeroed. Each of the first three is a date and its line, or NULL. */
typedef struct {
    char *against[LNT_DATE_ORDERS]; /* the first that rules out that order of day and month */
    char *ambiguous;                /* the first that differs between the orders */
    char *year_first;               /* the first that looks like 24/01/31 */
    char *last_short;               /* the last cell with a year of two digits */
} LntCalendar;

void lnt_calendar_clear(LntCalendar *calendar);

/* Reads a cell that need not be a date, such as a revision. */
LntDate lnt_calendar_date(LntCalendar *calendar, const char *text, gsize line);

/* Reads a cell of a column of times, where 31.01.24 and a count of seconds are dates too. */
LntDate lnt_calendar_time(LntCalendar *calendar, const char *text, gsize line);

/* Whether lnt_calendar_time would find a date. */
bool lnt_calendar_is_time(const char *text);

/* After the last row: LNT_DAY_FIRST or LNT_MONTH_FIRST, and a fault if the dates leave it open. */
int lnt_calendar_order(const LntCalendar *calendar, LntReading *reading);
