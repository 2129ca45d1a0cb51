#include "ingest/csv/calendar.h"

#include <string.h>

#include "ingest/words.h"

#define ADVICE LNT_HINT "write dates as 2024-01-31"

void lnt_calendar_clear(LntCalendar *calendar)
{
    for (int order = 0; order < LNT_DATE_ORDERS; order++)
        g_free(calendar->against[order]);
    g_free(calendar->ambiguous);
    g_free(calendar->year_first);
    g_free(calendar->last_short);
}

static void remember(char **first, const char *text, gsize line)
{
    if (!*first)
        *first = g_strdup_printf("'%s' on line %zu", text, line);
}

static LntDate witness(LntCalendar *calendar, LntDate date, const char *text, gsize line)
{
    for (int order = 0; order < LNT_DATE_ORDERS && lnt_date_is_valid(date); order++) {
        if (date.time[order] == LNT_NO_TIME)
            remember(&calendar->against[order], text, line);
    }
    if (date.time[LNT_DAY_FIRST] != date.time[LNT_MONTH_FIRST])
        remember(&calendar->ambiguous, text, line);
    return date;
}

LntDate lnt_calendar_date(LntCalendar *calendar, const char *text, gsize line)
{
    return witness(calendar, lnt_date_parse(text), text, line);
}

/* A time that is only a number: 20240131, or seconds or milliseconds since 1970. */
static gint64 read_count(const char *text)
{
    double count = 0;
    if (!lnt_parse_number(text, &count) || count < 1e7)
        return LNT_NO_TIME;
    if (count >= 1e8)
        return lnt_date_from_seconds(count < 1e11 ? count : count / 1000);
    g_autofree char *iso = g_strconcat(text, "T000000", NULL);
    return lnt_date_time(iso);
}

/* Where 24/01/30 is followed by 24/01/31, the part that we take for the year is the day. */
static void watch_year(LntCalendar *calendar, const char *text, gsize line)
{
    const size_t before_year = strlen("24/01/"), whole = strlen("24/01/31");
    const char *last = calendar->last_short;
    if (last && strncmp(last, text, before_year) == 0 && strchr("./-", text[before_year - 1]) &&
        strncmp(last, text, whole) != 0)
        remember(&calendar->year_first, text, line);
    g_free(calendar->last_short);
    calendar->last_short = g_strdup(text);
}

LntDate lnt_calendar_time(LntCalendar *calendar, const char *text, gsize line)
{
    LntDate date = lnt_calendar_date(calendar, text, line);
    if (lnt_date_is_valid(date))
        return date;
    date = lnt_date_parse_short(text);
    if (lnt_date_is_valid(date)) {
        watch_year(calendar, text, line);
        return witness(calendar, date, text, line);
    }
    gint64 time = read_count(text);
    return (LntDate){{time, time}};
}

bool lnt_calendar_is_time(const char *text)
{
    LntCalendar calendar = {0};
    bool is_time = lnt_date_is_valid(lnt_calendar_time(&calendar, text, 0));
    lnt_calendar_clear(&calendar);
    return is_time;
}

int lnt_calendar_order(const LntCalendar *calendar, LntReading *reading)
{
    const char *not_day = calendar->against[LNT_DAY_FIRST],
               *not_month = calendar->against[LNT_MONTH_FIRST];
    if (calendar->year_first)
        lnt_reading_fail(reading, "%s may have the year first or last" ADVICE,
                         calendar->year_first);
    else if (not_day && not_month)
        lnt_reading_fail(reading, "%s has the day first, but %s the month" ADVICE, not_month,
                         not_day);
    else if (calendar->ambiguous && !not_day && !not_month)
        lnt_reading_fail(reading, "%s may have the day or the month first" ADVICE,
                         calendar->ambiguous);
    return not_day ? LNT_MONTH_FIRST : LNT_DAY_FIRST;
}
