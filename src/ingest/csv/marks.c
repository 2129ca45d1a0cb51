#include "ingest/csv/marks.h"

#include <math.h>
#include <string.h>

#include "ingest/words.h"

#define DIGITS "0123456789"

enum { GROUP = 3, LONGEST_NUMBER = 64 };

static void witness(LntWitness *first, const char *text, gsize line)
{
    if (first->line == 0) {
        first->line = line;
        g_strlcpy(first->text, text, sizeof first->text);
    }
}

/* Commas between the cells go with a decimal point; other separators are chosen to free the comma.
 */
static char likely_mark(const LntMarks *marks)
{
    return marks->separator == ',' ? '.' : ',';
}

/* Reads `text` with that decimal mark. Groups of digits must be whole. */
static bool read_with(const char *text, char mark, double *value)
{
    char plain[LONGEST_NUMBER + 1];
    size_t length = 0;
    if (*text == '-' || *text == '+')
        plain[length++] = *text++;
    size_t leading = strspn(text, DIGITS);
    bool may_group = leading >= 1 && leading <= GROUP && *text != '0';
    for (; *text && *text != mark; text++) {
        if (!strchr(".,' ", *text))
            plain[length++] = *text;
        else if (!may_group || strspn(text + 1, DIGITS) != GROUP)
            return false;
    }
    g_strlcpy(plain + length, text, sizeof plain - length);
    if (*text)
        plain[length] = '.';
    return lnt_parse_number(plain, value);
}

static bool read_unusual(LntMarks *marks, const char *text, gsize line, double *value)
{
    double with_point = NAN, with_comma = NAN;
    bool point_fits = read_with(text, '.', &with_point),
         comma_fits = read_with(text, ',', &with_comma);
    if (point_fits != comma_fits) {
        witness(point_fits ? &marks->point : &marks->comma, text, line);
    } else if (point_fits && with_point != with_comma) {
        bool known = marks->point.line || marks->comma.line;
        if (!known)
            witness(&marks->guess, text, line);
        point_fits = known ? marks->point.line != 0 : likely_mark(marks) == '.';
    }
    *value = point_fits ? with_point : with_comma;
    return point_fits || comma_fits;
}

bool lnt_marks_read(LntMarks *marks, const char *text, gsize line, double *value)
{
    if (lnt_parse_number(text, value)) {
        if (marks->point.line == 0 && strchr(text, '.'))
            witness(&marks->point, text, line);
        return true;
    }
    *value = NAN;
    if (!text[strspn(text, " \t")] || lnt_word_rank(text, "nan -nan n/a #n/a na null none -"))
        return true;
    /* This turns no-break and thin spaces, and full-width digits, into plain ones. */
    g_autofree char *plain = g_utf8_validate(text, -1, NULL) && strlen(text) <= LONGEST_NUMBER
                                 ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC)
                                 : NULL;
    if (!plain || strlen(g_strstrip(plain)) > LONGEST_NUMBER)
        return false;
    if (lnt_parse_number(plain, value))
        return lnt_marks_read(marks, plain, line, value);
    return read_unusual(marks, plain, line, value);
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
    bool confirmed = likely_mark(marks) == '.'
                         ? marks->point.line != 0
                         : marks->comma.line || (marks->separator == ';' && !marks->point.line);
    if (marks->guess.line && !confirmed)
        return lnt_fail(error,
                        "line %zu: the comma in '%s' may be a decimal comma or a thousands "
                        "separator" LNT_HINT "%s",
                        marks->guess.line, marks->guess.text, hint);
    return true;
}
