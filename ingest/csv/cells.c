#include "ingest/csv/cells.h"

#include <string.h>

#include "ingest/lines.h"
#include "ingest/words.h"

static bool is_known_unit(const char *text)
{
    const char *base = lnt_unit_parse(text).base;
    return base && (lnt_word_rank(base, "s b") || g_str_has_suffix(base, "/" LNT_UNIT_SECONDS));
}

/* Minutes and seconds, or hours, minutes and seconds, as `time` and stopwatches show them. */
static bool read_duration(const char *text, double *seconds)
{
    static LntPattern clock = {
        "^(?:(\\d{1,4}):(?=[0-5]\\d:))?(\\d{1,4}):([0-5]\\d)(?:[.,](\\d+))?$", NULL};
    static LntPattern lettered = {"^(?:(\\d{1,4})h ?)?(\\d{1,4})m ?(\\d\\d?)(?:[.,](\\d+))?s$",
                                  NULL};
    g_auto(GStrv) match = lnt_pattern_match(strchr(text, ':') ? &clock : &lettered, text);
    if (!match)
        return false;
    guint64 whole = 0;
    for (int part = 1; part <= 3; part++)
        whole = whole * 60 + g_ascii_strtoull(match[part], NULL, 10);
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT ".%s", whole, match[4]);
    return lnt_parse_number(digits, seconds);
}

bool lnt_cell_value(LntMarks *marks, const char *text, gsize line, double *value, const char **unit)
{
    if (lnt_marks_read(marks, text, line, value))
        return true;
    size_t length = strspn(text, "0123456789.,+- ");
    g_autofree char *number = g_strndup(text, length);
    if (!strpbrk(number, G_CSET_DIGITS))
        return false;
    if (!is_known_unit(text + length)) {
        *unit = LNT_UNIT_SECONDS;
        return read_duration(text, value);
    }
    *unit = text + length;
    return lnt_marks_read(marks, number, line, value);
}

bool lnt_cell_is_value(const char *text)
{
    double value = 0;
    const char *unit = NULL;
    return lnt_cell_value(&(LntMarks){0}, text, 1, &value, &unit);
}

char *lnt_heading_split(const char *heading, char **unit)
{
    /* In round, square or full-width brackets. */
    static LntPattern bracketed = {"^(.*\\S) +(?:\\(|\\[|（)(.{1,24}?)(?:\\)|\\]|）)$", NULL};
    g_auto(GStrv) match = strchr(heading, ' ') ? lnt_pattern_match(&bracketed, heading) : NULL;
    *unit = match && is_known_unit(match[2]) ? g_strdup(match[2]) : NULL;
    return g_strdup(*unit ? match[1] : heading);
}
