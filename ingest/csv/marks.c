#include "ingest/csv/marks.h"

#include <math.h>
#include <string.h>

#include "ingest/words.h"

enum { GROUP = 3, LONGEST_NUMBER = 64 };

static void witness(LntWitness *first, const char *text, gsize line)
{
    if (first->line == 0) {
        first->line = line;
        g_strlcpy(first->text, text, sizeof first->text);
    }
}

/* Reads `text` with that decimal mark. Groups of digits must be whole. */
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

/* Commas between the cells go with a decimal point; other separators leave both marks free. */
static char choose_mark(const LntMarks *marks, char written)
{
    if (marks->point.line || marks->comma.line)
        return marks->point.line ? '.' : ',';
    if (marks->separator == ',')
        return '.';
    return written;
}

/* The slow way, which learns what `text` shows. */
static bool read_both_ways(LntMarks *marks, const char *text, gsize line, double *value)
{
    double with_point = NAN, with_comma = NAN;
    bool point_fits = read_with(text, '.', &with_point),
         comma_fits = read_with(text, ',', &with_comma);
    bool is_open = point_fits && comma_fits && with_point != with_comma;
    if (is_open) {
        char written = strchr(text, '.') ? '.' : ',';
        witness(written == '.' ? &marks->open_point : &marks->open_comma, text, line);
        if (!marks->mark)
            marks->mark = choose_mark(marks, written);
        point_fits = marks->mark == '.';
    } else if (point_fits != comma_fits) {
        witness(point_fits ? &marks->point : &marks->comma, text, line);
    }
    *value = point_fits ? with_point : with_comma;
    if (!is_open && fabs(*value) >= 100)
        witness(&marks->hundreds, text, line);
    return point_fits || comma_fits;
}

/* For a number that reads well with a decimal point and no groups. */
static bool read_plain(LntMarks *marks, const char *text, gsize line, double *value)
{
    const char *point = strchr(text, '.');
    if (!point) {
        if (fabs(*value) >= 100 && fabs(*value) < 1000)
            witness(&marks->hundreds, text, line);
        return true;
    }
    bool is_known = marks->open_point.line && marks->mark == '.';
    if (strlen(point + 1) != GROUP || *text == '0' || point - text > GROUP + 1)
        witness(&marks->point, text, line);
    else if (!is_known)
        return read_both_ways(marks, text, line, value);
    return true;
}

bool lnt_marks_read(LntMarks *marks, const char *text, gsize line, double *value)
{
    if (lnt_parse_number(text, value))
        return marks->point.line || read_plain(marks, text, line, value);
    *value = NAN;
    if (!text[strspn(text, " \t")] || lnt_word_rank(text, "nan -nan n/a #n/a na null none - – —"))
        return true;
    /* This turns no-break and thin spaces, and full-width digits, into plain ones. */
    g_autofree char *plain = g_utf8_validate(text, -1, NULL) && strlen(text) <= LONGEST_NUMBER
                                 ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC)
                                 : NULL;
    if (!plain || strlen(g_strstrip(plain)) > LONGEST_NUMBER)
        return false;
    if (lnt_parse_number(plain, value))
        return lnt_marks_read(marks, plain, line, value);
    return read_both_ways(marks, plain, line, value);
}

void lnt_marks_foresee(LntMarks *marks, const LntMarks *series)
{
    bool is_open = series->open_point.line || series->open_comma.line;
    if (series->point.line || series->comma.line)
        marks->mark = series->point.line ? '.' : ',';
    else if (!marks->mark && is_open && series->hundreds.line)
        marks->mark = series->open_point.line ? ',' : '.';
    marks->is_foreseen = marks->mark != 0;
}

/* Whether the rest of the table bears out the mark that open numbers were read with. */
static bool is_borne_out(const LntMarks *marks)
{
    bool has_hundreds = marks->hundreds.line;
    if (marks->point.line)
        return marks->mark == '.';
    /* Among small numbers, 1.234 is more likely a slip than a thousand times the others. */
    if (marks->comma.line)
        return marks->mark == ',' && (!marks->open_point.line || has_hundreds);
    if (marks->is_foreseen)
        return true;
    if (marks->separator == ',')
        return !marks->open_comma.line || has_hundreds || marks->open_point.line;
    if (marks->open_comma.line)
        return marks->separator == ';' && !has_hundreds && !marks->open_point.line;
    return !has_hundreds;
}

bool lnt_marks_check(const LntMarks *marks, GError **error)
{
    const char *hint = "write numbers with a decimal point and without thousands separators";
    if (marks->point.line && marks->comma.line)
        return lnt_fail(error,
                        "line %zu: '%s' goes with a decimal comma, but '%s' on line %zu with a "
                        "decimal point" LNT_HINT "%s",
                        marks->comma.line, marks->comma.text, marks->point.text, marks->point.line,
                        hint);
    bool is_comma = marks->open_comma.line && !(marks->comma.line && marks->open_point.line);
    const LntWitness *open = is_comma ? &marks->open_comma : &marks->open_point;
    if (!open->line || is_borne_out(marks))
        return true;
    return lnt_fail(error,
                    "line %zu: the %s in '%s' may be a decimal mark or a thousands "
                    "separator" LNT_HINT "%s",
                    open->line, is_comma ? "comma" : "point", open->text,
                    is_comma ? hint
                             : "write numbers without thousands separators and with one "
                               "decimal mark: 1234 or 1.2340");
}
