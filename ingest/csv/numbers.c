#include "ingest/csv/numbers.h"

#include <math.h>
#include <string.h>

#include "ingest/lines.h"
#include "ingest/parse.h"

enum { GROUP = 3, LONGEST_NUMBER = 64 };

static void keep_example(LntNumberExample *first, const char *text, gsize line)
{
    if (first->line == 0) {
        first->line = line;
        g_strlcpy(first->text, text, sizeof first->text);
    }
}

/* Reads `text` with that decimal mark. Every group after a separator must have three digits. */
static bool read_with(const char *text, char mark, double *value)
{
    char plain[LONGEST_NUMBER + 1];
    size_t length = 0;
    if (*text == '-' || *text == '+')
        plain[length++] = *text++;
    size_t leading = strspn(text, G_CSET_DIGITS);
    bool may_group = leading >= 1 && leading <= GROUP && *text != '0';
    for (; *text && *text != mark; text++) {
        if (!strchr(".,' ", *text))
            plain[length++] = *text;
        else if (!may_group || strspn(text + 1, G_CSET_DIGITS) != GROUP)
            return false;
    }
    g_strlcpy(plain + length, text, sizeof plain - length);
    if (*text)
        plain[length] = '.';
    return lnt_parse_number(plain, value);
}

/* Guesses the decimal mark at the first ambiguous number. Without other evidence, it is a point in
 * a table with commas between its cells, and else the mark that the number is written with. */
static char choose_mark(const LntNumberStyle *style, char written)
{
    if (style->point.line || style->comma.line)
        return style->point.line ? '.' : ',';
    if (style->separator == ',')
        return '.';
    return written;
}

/* Tries both decimal marks, and records what the outcome shows about the table. */
static bool read_both_ways(LntNumberStyle *style, const char *text, gsize line, double *value)
{
    double with_point = NAN, with_comma = NAN;
    bool point_fits = read_with(text, '.', &with_point),
         comma_fits = read_with(text, ',', &with_comma);
    bool is_ambiguous = point_fits && comma_fits && with_point != with_comma;
    if (is_ambiguous) {
        char written = strchr(text, '.') ? '.' : ',';
        keep_example(written == '.' ? &style->ambiguous_point : &style->ambiguous_comma, text,
                     line);
        if (!style->mark)
            style->mark = choose_mark(style, written);
        point_fits = style->mark == '.';
    } else if (point_fits != comma_fits) {
        keep_example(point_fits ? &style->point : &style->comma, text, line);
    }
    *value = point_fits ? with_point : with_comma;
    if (!is_ambiguous && fabs(*value) >= 100)
        keep_example(&style->hundreds, text, line);
    return point_fits || comma_fits;
}

/* Learns from a number that has been parsed with a decimal point. It may still be ambiguous. */
static bool read_plain(LntNumberStyle *style, const char *text, gsize line, double *value)
{
    const char *point = strchr(text, '.');
    if (!point) {
        if (fabs(*value) >= 100 && fabs(*value) < 1000)
            keep_example(&style->hundreds, text, line);
        return true;
    }
    bool is_known = style->ambiguous_point.line && style->mark == '.';
    if (strlen(point + 1) != GROUP || *text == '0' || point - text > GROUP + 1)
        keep_example(&style->point, text, line);
    else if (!is_known)
        return read_both_ways(style, text, line, value);
    return true;
}

bool lnt_number_style_read(LntNumberStyle *style, const char *text, gsize line, double *value)
{
    if (lnt_parse_number(text, value))
        return style->point.line || read_plain(style, text, line, value);
    *value = NAN;
    if (!text[strspn(text, " \t")] || lnt_word_find(text, "nan -nan n/a #n/a na null none - – —"))
        return true;
    /* This turns no-break and thin spaces, and full-width digits, into plain ones. */
    g_autofree char *plain = g_utf8_validate(text, -1, NULL) && strlen(text) <= LONGEST_NUMBER
                                 ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC)
                                 : NULL;
    if (!plain || strlen(g_strstrip(plain)) > LONGEST_NUMBER)
        return false;
    if (lnt_parse_number(plain, value))
        return lnt_number_style_read(style, plain, line, value);
    return read_both_ways(style, plain, line, value);
}

void lnt_number_style_learn(LntNumberStyle *style, const LntNumberStyle *column)
{
    bool is_ambiguous = column->ambiguous_point.line || column->ambiguous_comma.line;
    if (column->point.line || column->comma.line)
        style->mark = column->point.line ? '.' : ',';
    else if (!style->mark && is_ambiguous && column->hundreds.line)
        style->mark = column->ambiguous_point.line ? ',' : '.';
    style->is_previewed = style->mark != 0;
}

/* Whether the rest of the table confirms the mark that ambiguous numbers were read with. */
static bool is_mark_confirmed(const LntNumberStyle *style)
{
    bool has_hundreds = style->hundreds.line;
    if (style->point.line)
        return style->mark == '.';
    /* Among small numbers with decimal commas, 1.234 is more likely a typing error than 1234. */
    if (style->comma.line)
        return style->mark == ',' && (!style->ambiguous_point.line || has_hundreds);
    if (style->is_previewed)
        return true;
    if (style->separator == ',')
        return !style->ambiguous_comma.line || has_hundreds || style->ambiguous_point.line;
    if (style->ambiguous_comma.line)
        return style->separator == ';' && !has_hundreds && !style->ambiguous_point.line;
    return !has_hundreds;
}

bool lnt_number_style_check(const LntNumberStyle *style, GError **error)
{
    const char *hint = "write numbers with a decimal point and without thousands separators";
    if (style->point.line && style->comma.line)
        return lnt_fail(error,
                        "line %zu: '%s' goes with a decimal comma, but '%s' on line %zu with a "
                        "decimal point" LNT_HINT "%s",
                        style->comma.line, style->comma.text, style->point.text, style->point.line,
                        hint);
    bool is_comma =
        style->ambiguous_comma.line && !(style->comma.line && style->ambiguous_point.line);
    const LntNumberExample *ambiguous =
        is_comma ? &style->ambiguous_comma : &style->ambiguous_point;
    if (!ambiguous->line || is_mark_confirmed(style))
        return true;
    return lnt_fail(error,
                    "line %zu: the %s in '%s' may be a decimal mark or a thousands "
                    "separator" LNT_HINT "%s",
                    ambiguous->line, is_comma ? "comma" : "point", ambiguous->text,
                    is_comma ? hint
                             : "write numbers without thousands separators and with one "
                               "decimal mark: 1234 or 1.2340");
}

static bool is_known_unit(const char *text)
{
    const char *base = lnt_unit_parse(text).base;
    return base && (lnt_word_find(base, "s b") || g_str_has_suffix(base, "/" LNT_UNIT_SECONDS));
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

bool lnt_cell_value(LntNumberStyle *style, const char *text, gsize line, double *value,
                    const char **unit)
{
    if (lnt_number_style_read(style, text, line, value))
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
    return lnt_number_style_read(style, number, line, value);
}

bool lnt_cell_is_value(const char *text)
{
    double value = 0;
    const char *unit = NULL;
    return lnt_cell_value(&(LntNumberStyle){0}, text, 1, &value, &unit);
}

char *lnt_heading_split(const char *heading, char **unit)
{
    /* In round, square or full-width brackets. */
    static LntPattern bracketed = {"^(.*\\S) +(?:\\(|\\[|（)(.{1,24}?)(?:\\)|\\]|）)$", NULL};
    g_auto(GStrv) match = strchr(heading, ' ') ? lnt_pattern_match(&bracketed, heading) : NULL;
    *unit = match && is_known_unit(match[2]) ? g_strdup(match[2]) : NULL;
    return g_strdup(*unit ? match[1] : heading);
}
