#include "ingest/date.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* Outside these, a number is no year: 1.2.24 is a version. */
enum { FIRST_YEAR = 1970, LAST_YEAR = 2200, LONGEST_DATE = 64 };

/* Lists of strptime's formats, which end with NULL. */
typedef struct {
    const char *plain[12];
    const char *ordered[LNT_DATE_ORDERS][3];
} Spellings;

static const Spellings FULL_YEAR = {{"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
                                     "%b %d %Y", "%b %d, %Y", "%d. %b %Y", "%a, %d %b %Y",
                                     "%a, %b %d, %Y", "%Y%m%dT%H%M"},
                                    {{"%d/%m/%Y", "%d-%m-%Y"}, {"%m/%d/%Y", "%m-%d-%Y"}}};
static const Spellings SHORT_YEAR = {{"%d.%m.%y", "%d %b %y", "%d-%b-%y"},
                                     {{"%d/%m/%y", "%d-%m-%y"}, {"%m/%d/%y", "%m-%d-%y"}}};

/* strptime with English names, whatever the locale. `fields` changes only if the text matches. */
static const char *scan(const char *text, const char *format, struct tm *fields)
{
    static locale_t plain;
    if (g_once_init_enter(&plain))
        g_once_init_leave(&plain, newlocale(LC_ALL_MASK, "C", NULL));
    struct tm found = *fields;
    const char *rest = strptime_l(text, format, &found, plain);
    if (rest)
        *fields = found;
    return rest;
}

static gint64 from_iso(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, utc);
    if (!date || g_date_time_get_year(date) < FIRST_YEAR || g_date_time_get_year(date) > LAST_YEAR)
        return LNT_NO_TIME;
    return g_date_time_to_unix(date) * G_USEC_PER_SEC + g_date_time_get_microsecond(date);
}

/* `rest` follows the day: an optional time of day, fraction and zone. */
static gint64 with_clock(struct tm fields, const char *rest)
{
    static const char *const clocks[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"};
    const char *after = NULL;
    for (size_t i = 0; *rest && strchr("Tt_, ", *rest) && !after && i < G_N_ELEMENTS(clocks); i++)
        after = scan(rest + 1, clocks[i], &fields);
    if (!after && rest[strspn(rest, " ")])
        return LNT_NO_TIME;
    rest = after ? after : rest + strlen(rest);
    int fraction = *rest == '.' || *rest == ',' ? 1 + (int)strspn(rest + 1, G_CSET_DIGITS) : 0;
    const char *zone = rest + fraction + strspn(rest + fraction, " ");
    if (g_str_has_prefix(zone, "UTC") || g_str_has_prefix(zone, "GMT"))
        zone += strlen("UTC");
    g_autofree char *iso = g_strdup_printf(
        "%04d-%02d-%02dT%02d:%02d:%02d%.*s%s", fields.tm_year + 1900, fields.tm_mon + 1,
        fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec, fraction, rest, zone);
    return from_iso(iso);
}

static gint64 from_formats(const char *text, const char *const *formats)
{
    gint64 time = LNT_NO_TIME;
    for (size_t i = 0; formats[i] && time == LNT_NO_TIME; i++) {
        struct tm fields = {0};
        const char *rest = scan(text, formats[i], &fields);
        time = rest ? with_clock(fields, rest) : LNT_NO_TIME;
    }
    return time;
}

/* As date, git and perf print it: Sat Jan 2 08:59:16 2027, perhaps with an offset. */
static gint64 from_ctime(const char *text)
{
    struct tm fields = {0};
    const char *zone = scan(text, "%a %b %d %H:%M:%S %Y", &fields);
    zone = zone ? zone : scan(text, "%a %b %d %H:%M:%S UTC %Y", &fields);
    if (!zone)
        return LNT_NO_TIME;
    g_autofree char *rest =
        g_strdup_printf(" %d:%d:%d%s", fields.tm_hour, fields.tm_min, fields.tm_sec, zone);
    return with_clock(fields, rest);
}

static LntDate from_spellings(const char *text, const Spellings *spellings)
{
    LntDate date;
    gint64 time = from_formats(text, spellings->plain);
    for (int order = 0; order < LNT_DATE_ORDERS; order++)
        date.time[order] =
            time != LNT_NO_TIME ? time : from_formats(text, spellings->ordered[order]);
    return date;
}

static bool may_be_date(const char *text)
{
    return text && strlen(text) <= LONGEST_DATE && strpbrk(text, "-/. T");
}

LntDate lnt_date_parse(const char *text)
{
    if (!may_be_date(text))
        return (LntDate){{LNT_NO_TIME, LNT_NO_TIME}};
    gint64 time = from_iso(text);
    time = time != LNT_NO_TIME ? time : from_ctime(text);
    return time != LNT_NO_TIME ? (LntDate){{time, time}} : from_spellings(text, &FULL_YEAR);
}

LntDate lnt_date_parse_short(const char *text)
{
    return may_be_date(text) ? from_spellings(text, &SHORT_YEAR)
                             : (LntDate){{LNT_NO_TIME, LNT_NO_TIME}};
}

gint64 lnt_date_time(const char *text)
{
    LntDate date = lnt_date_parse(text);
    gint64 day_first = date.time[LNT_DAY_FIRST], month_first = date.time[LNT_MONTH_FIRST];
    if (day_first == LNT_NO_TIME || month_first == LNT_NO_TIME)
        return MAX(day_first, month_first);
    return day_first == month_first ? day_first : LNT_NO_TIME;
}

gint64 lnt_date_from_seconds(double seconds)
{
    const double year_seconds = 365.25 * 24 * 3600;
    bool in_range = seconds >= 0 && seconds < (LAST_YEAR - FIRST_YEAR) * year_seconds;
    return in_range ? llround(seconds * G_USEC_PER_SEC) : LNT_NO_TIME;
}

char *lnt_date_name(gint64 time)
{
    char *name = lnt_time_format(time);
    if (g_str_has_suffix(name, "T00:00:00Z"))
        *strchr(name, 'T') = '\0';
    return name;
}
