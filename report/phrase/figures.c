/* Numbers, revisions and lists. */
#include <math.h>
#include <string.h>

#include "report/phrase.h"

enum { SHORT_HASH = 12, SHA1_DIGITS = 40 };

static char *four_digits(double value, const char *unit)
{
    double size = fabs(value);
    bool whole = fabs(value - round(value)) <= 1e-12 * size; /* also after scaling to a prefix */
    const char *format = size < 1e-3 || size >= 1e5 || whole ? "%.4g"
                         : size >= 999.95                    ? "%.0f"
                                                             : "%#.4g";
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, size >= 1e4 && size < 1e5 ? "%.0f" : format, value);
    return g_strconcat(text, *unit ? " " : "", unit, NULL);
}

/* Scales `value`, and returns the unit that it is then in. `factor`, unless NULL, gets the scale.
 */
static char *scale(double *value, const char *unit, double *factor)
{
    static const char *const prefixes[] = {"p", "n", "µ", "m", "", "k", "M", "G", "T"};
    enum { NO_PREFIX = 4, LAST_PREFIX = G_N_ELEMENTS(prefixes) - 1 };
    if (!unit || strcmp(unit, LNT_UNIT_UNSTATED) == 0)
        unit = "";
    bool seconds = strcmp(unit, LNT_UNIT_SECONDS) == 0;
    int prefix = NO_PREFIX;
    for (; seconds && *value != 0 && fabs(*value) < 0.99995 && prefix > 0; prefix--)
        *value *= 1000;
    bool large = !seconds && fabs(*value) >= 1e5;
    for (; large && fabs(*value) >= 999.95 && prefix < LAST_PREFIX; prefix++)
        *value /= 1000;
    if (factor)
        *factor = pow(1000, NO_PREFIX - prefix);
    return g_strconcat(prefixes[prefix], unit, NULL);
}

char *lnt_phrase_unit(double value, const char *unit, double *factor)
{
    return scale(&value, unit, factor);
}

char *lnt_phrase_value(double value, const char *unit)
{
    g_autofree char *scaled = scale(&value, unit, NULL);
    return isfinite(value) ? four_digits(value, scaled) : g_strdup("");
}

char *lnt_phrase_percent(double fraction)
{
    if (!isfinite(fraction))
        return g_strdup("");
    double size = fabs(fraction);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const char *format = size >= 1e4   ? "%+.2g"
                         : size >= 10  ? "%+.0f"
                         : size < 0.01 ? "%+.2f"
                                       : "%+.1f";
    g_ascii_formatd(text, sizeof text, format, 100 * fraction);
    return size < 5e-5 ? g_strdup("0.00%") : g_strconcat(text, "%", NULL);
}

char *lnt_phrase_probability(double probability)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (isnan(probability))
        return g_strdup("");
    if (probability < 0.001 || (probability > 0.999 && probability < 1))
        return g_strdup(probability < 0.001 ? "<0.001" : ">0.999");
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.3f", probability));
}

char *lnt_phrase_levels(double before, double after, const char *unit)
{
    return LNT_PHRASE_JOIN(" → ", lnt_phrase_value(before, unit), lnt_phrase_value(after, unit));
}

char *lnt_phrase_count(size_t count, const char *one, const char *many)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu", count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append_printf(text, " %s", count == 1 ? one : many);
    return g_string_free(text, FALSE);
}

char *lnt_phrase_revision(const char *revision)
{
    if (!revision)
        return g_strdup("");
    size_t length = strlen(revision);
    bool hash = length >= SHA1_DIGITS && strspn(revision, "0123456789abcdef") == length;
    return g_strndup(revision, hash ? SHORT_HASH : length);
}

char *lnt_phrase_run(const LntHistory *history, LntPosition position)
{
    return lnt_phrase_revision(lnt_history_revision(history, position));
}

char *lnt_phrase_time(const LntHistory *history, LntPosition position)
{
    g_autofree char *time = lnt_time_format(lnt_run_time(lnt_history_run(history, position)));
    return time ? g_strdup_printf("%.10s %.5s", time, time + sizeof "YYYY-MM-DD") : NULL;
}

char *lnt_phrase_hash(const LntOutcome *outcome)
{
    enum { DIGITS_SHOWN = 8 };
    const char *hash = outcome ? lnt_outcome_hash(outcome) : NULL;
    if (!hash)
        return NULL;
    const char *colon = strrchr(hash, ':'); /* as in "sha256:..." */
    const char *digits = colon ? colon + 1 : hash;
    bool hex = strspn(digits, "0123456789abcdefABCDEF") >= (size_t)2 * DIGITS_SHOWN;
    return hex ? g_strndup(digits, DIGITS_SHOWN) : g_strdup(hash);
}

char *lnt_phrase_size(double fraction)
{
    g_autofree char *percent = lnt_phrase_percent(fabs(fraction));
    return g_strdup(percent + (*percent == '+'));
}

char *lnt_phrase_move(double before, double after, const char *unit)
{
    if (before != 0)
        return lnt_phrase_percent(lnt_rise(before, after));
    g_autofree char *difference = lnt_phrase_value(after, unit);
    return g_strconcat(after > 0 ? "+" : "", difference, NULL);
}

char *lnt_phrase_rest(size_t count, const char *noun)
{
    g_autofree char *more = lnt_phrase_count(count, "more", "more");
    if (count == 0)
        return NULL;
    return noun ? g_strdup_printf("and %s %s%s", more, noun, count == 1 ? "" : "s")
                : g_strconcat("and ", more, NULL);
}

void lnt_phrase_append(GString *list, const char *separator, char *part)
{
    if (part && *part)
        g_string_append(g_string_append(list, list->len ? separator : ""), part);
    g_free(part);
}

char *lnt_phrase_join(const char *separator, char *const *parts, size_t count)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        lnt_phrase_append(list, separator, parts[i]);
    return g_string_free(list, FALSE);
}

char *lnt_phrase_wrap(const char *before, char *part, const char *after)
{
    g_autofree char *text = part;
    return text && *text ? g_strconcat(before, text, after, NULL) : g_strdup("");
}

static void clear_styled(gpointer styled)
{
    g_free(((LntStyled *)styled)->text);
}

GArray *lnt_styled_array_new(void)
{
    return lnt_array_new_full(LntStyled, clear_styled);
}
