#include "ingest/parse.h"

#include <math.h>
#include <string.h>

#include "model/text.h"

/* An LntDecimal can hold any number of this many digits. */
enum { MOST_DIGITS = 18 };

/* Nearly every number is only digits and a point. This reads those at a tenth of strtod's cost. */
static bool parse_plain(const char *text, double *value)
{
    LntDecimal decimal = {0};
    int digits = 0;
    bool after_point = false;
    for (; *text; text++) {
        if (*text >= '0' && *text <= '9' && ++digits <= MOST_DIGITS) {
            decimal.digits = decimal.digits * 10 + (*text - '0');
            decimal.exponent -= after_point;
        } else if (*text == '.' && !after_point) {
            after_point = true;
        } else {
            return false;
        }
    }
    return digits > 0 && lnt_decimal_to_double(decimal, value);
}

bool lnt_parse_number(const char *text, double *value)
{
    if (parse_plain(text, value))
        return true;
    if (!*text || text[strspn(text, "0123456789.eE+-")])
        return false;
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return !*end && isfinite(*value);
}

static bool is_spelling_of(const char *word, const char *plain, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_tolower(word[i]) != plain[i] &&
            !(plain[i] == '_' && (word[i] == ' ' || word[i] == '-')))
            return false;
    }
    return !word[length + strspn(word + length, " \t")];
}

guint lnt_word_find(const char *word, const char *list)
{
    while (*word == ' ' || *word == '\t')
        word++;
    /* Readers ask this of every key and cell, and the first letter rules out most of a list. */
    char first = g_ascii_tolower(*word);
    if (first == '-')
        first = '_';
    for (guint position = 1; *list; position++) {
        const char *end = strchrnul(list, ' ');
        if ((*list == first || *list == *word) && is_spelling_of(word, list, (size_t)(end - list)))
            return position;
        list = end + (*end == ' ');
    }
    return 0;
}

const char *lnt_word_translate(const char *word, const char *const pairs[][2], const char *fallback)
{
    for (size_t i = 0; pairs[i][0]; i++) {
        if (strcmp(pairs[i][0], word) == 0)
            return pairs[i][1];
    }
    return fallback;
}

bool lnt_parse_better(const char *text, LntBetter *better)
{
    *better = LNT_BETTER_UNKNOWN;
    if (!*text)
        return true;
    if (lnt_word_find(text, "lower smaller less low lower_is_better smaller_is_better"))
        *better = LNT_BETTER_LOWER;
    else if (lnt_word_find(text,
                           "higher bigger larger more high higher_is_better bigger_is_better"))
        *better = LNT_BETTER_HIGHER;
    else if (lnt_word_find(text, "neither"))
        *better = LNT_BETTER_NEITHER;
    return *better != LNT_BETTER_UNKNOWN;
}

bool lnt_parse_flag(const char *text, bool *flag)
{
    *flag = *text && lnt_word_find(text, "yes true on y 1");
    return *flag || !*text || lnt_word_find(text, "no false off n 0");
}

bool lnt_parse_status(const char *text, LntStatus *status)
{
    *status = LNT_STATUS_PASS;
    if (!*text || lnt_word_find(text, "pass passed ok success xfail"))
        return true;
    g_autofree char *word = g_strndup(text, strcspn(text, ":"));
    if (lnt_word_find(word, "fail failed failure error timeout crash crashed"))
        *status = LNT_STATUS_FAIL;
    else if (lnt_word_find(word, "skipped skip"))
        *status = LNT_STATUS_SKIPPED;
    return *status != LNT_STATUS_PASS;
}

char *lnt_unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}
