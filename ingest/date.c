#include "ingest/date.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "ingest/lines.h"
#include "ingest/parse.h"

#define ADVICE LNT_HINT "write dates as 2024-01-31"

/* A number outside this range is not taken for a year, so 1.2.24 stays a version. */
enum { FIRST_YEAR = 1970, LAST_YEAR = 2200, LONGEST_DATE = 100 };

/* Lists of strptime's formats, each ended by NULL. Those in `ordered` depend on whether the day or
 * the month comes first. */
typedef struct {
    const char *plain[12];
    const char *ordered[LNT_DATE_ORDERS][3];
} Spellings;

static const Spellings FULL_YEAR = {{"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
                                     "%b %d %Y", "%b %d, %Y", "%d. %b %Y", "%a, %d %b %Y",
                                     "%a, %b %d, %Y", "%Y%m%dT%H%M"},
                                    {{"%d/%m/%Y", "%d-%m-%Y"}, {"%m/%d/%Y", "%m-%d-%Y"}}};
/* Anywhere but in a column of times, these may be versions. */
static const char *const LIKE_VERSIONS[] = {"%Y.%m.%d", NULL};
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

/* Completes the day in `fields` from `rest`, which may hold a time of day, a fraction and a
 * zone. */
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
    /* JavaScript and mail add the zone's name to an offset: +0200 (CEST). */
    const char *name = *zone ? strstr(zone, " (") : NULL;
    int zone_length =
        (int)(name && g_str_has_suffix(name, ")") ? (size_t)(name - zone) : strlen(zone));
    g_autofree char *iso =
        g_strdup_printf("%04d-%02d-%02dT%02d:%02d:%02d%.*s%.*s", fields.tm_year + 1900,
                        fields.tm_mon + 1, fields.tm_mday, fields.tm_hour, fields.tm_min,
                        fields.tm_sec, fraction, rest, zone_length, zone);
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

/* As date, git and perf print it: Sat Jan 2 08:59:16 2027, perhaps with an offset. JavaScript puts
 * the year before the time. */
static gint64 from_ctime(const char *text)
{
    struct tm fields = {0};
    const char *zone = scan(text, "%a %b %d %H:%M:%S %Y", &fields);
    zone = zone ? zone : scan(text, "%a %b %d %H:%M:%S UTC %Y", &fields);
    zone = zone ? zone : scan(text, "%a %b %d %Y %H:%M:%S", &fields);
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

static LntDate parse_date(const char *text)
{
    if (!may_be_date(text))
        return (LntDate){{LNT_NO_TIME, LNT_NO_TIME}};
    gint64 time = from_iso(text);
    time = time != LNT_NO_TIME ? time : from_ctime(text);
    return time != LNT_NO_TIME ? (LntDate){{time, time}} : from_spellings(text, &FULL_YEAR);
}

gint64 lnt_date_time(const char *text)
{
    LntDate date = parse_date(text);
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

static void keep_example(char *example, const char *text, gsize line)
{
    if (!*example)
        g_snprintf(example, LNT_DATE_EXAMPLE_SIZE, "'%s' on line %zu", text, line);
}

static LntDate learn_order(LntDateStyle *style, LntDate date, const char *text, gsize line)
{
    for (int order = 0; order < LNT_DATE_ORDERS && lnt_date_is_valid(date); order++) {
        if (date.time[order] == LNT_NO_TIME)
            keep_example(style->against[order], text, line);
    }
    if (date.time[LNT_DAY_FIRST] != date.time[LNT_MONTH_FIRST])
        keep_example(style->ambiguous, text, line);
    return date;
}

LntDate lnt_date_style_read(LntDateStyle *style, const char *text, gsize line)
{
    return learn_order(style, parse_date(text), text, line);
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

/* A time as scripts put it in the name of a file: 20240131_220000 or 2024-01-31_22-00-00. */
static gint64 read_stamp(const char *text)
{
    static LntPattern stamp = {
        "^(\\d{4})-?(\\d\\d)-?(\\d\\d)[-_T ](\\d\\d)[-_.]?(\\d\\d)[-_.]?(\\d\\d)Z?$", NULL};
    g_auto(GStrv) match = lnt_pattern_match(&stamp, text);
    g_autofree char *iso =
        match ? g_strconcat(match[1], match[2], match[3], "T", match[4], match[5], match[6], NULL)
              : NULL;
    return iso ? from_iso(iso) : LNT_NO_TIME;
}

/* Notices when 24/01/30 is followed by 24/01/31, where the supposed year is really the day. */
static void watch_year(LntDateStyle *style, const char *text, gsize line)
{
    const size_t before_year = strlen("24/01/"), whole = strlen("24/01/31");
    const char *last = style->last_short;
    if (*last && strncmp(last, text, before_year) == 0 && strchr("./-", text[before_year - 1]) &&
        strncmp(last, text, whole) != 0)
        keep_example(style->year_first, text, line);
    g_strlcpy(style->last_short, text, sizeof style->last_short);
}

LntDate lnt_date_style_read_time(LntDateStyle *style, const char *text, gsize line)
{
    LntDate date = lnt_date_style_read(style, text, line);
    if (lnt_date_is_valid(date))
        return date;
    /* A year of two digits is tried only here, since 1.2.24 is a version anywhere else. */
    if (may_be_date(text))
        date = from_spellings(text, &SHORT_YEAR);
    if (lnt_date_is_valid(date)) {
        watch_year(style, text, line);
        return learn_order(style, date, text, line);
    }
    gint64 time = read_count(text);
    if (time == LNT_NO_TIME && may_be_date(text))
        time = from_formats(text, LIKE_VERSIONS);
    time = time == LNT_NO_TIME ? read_stamp(text) : time;
    return (LntDate){{time, time}};
}

bool lnt_date_is_time(const char *text)
{
    return lnt_date_is_valid(lnt_date_style_read_time(&(LntDateStyle){0}, text, 0));
}

int lnt_date_style_order(const LntDateStyle *style)
{
    return *style->against[LNT_DAY_FIRST] ? LNT_MONTH_FIRST : LNT_DAY_FIRST;
}

bool lnt_date_style_check(const LntDateStyle *style, GError **error)
{
    const char *not_day = style->against[LNT_DAY_FIRST],
               *not_month = style->against[LNT_MONTH_FIRST];
    if (*style->year_first)
        return lnt_fail(error, "%s may have the year first or last" ADVICE, style->year_first);
    if (*not_day && *not_month)
        return lnt_fail(error, "%s has the day first, but %s the month" ADVICE, not_month, not_day);
    return !*style->ambiguous || *not_day || *not_month ||
           lnt_fail(error, "%s may have the day or the month first" ADVICE, style->ambiguous);
}
