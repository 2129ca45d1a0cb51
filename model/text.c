#include "model/text.h"

#include <math.h>
#include <string.h>

enum { MAX_EXACT_POWER = 22, EXACT_DIGITS = 15 };

static const double POWERS_OF_TEN[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double shift(double value, int exponent)
{
    return exponent < 0 ? value / POWERS_OF_TEN[-exponent] : value * POWERS_OF_TEN[exponent];
}

bool lnt_decimal_to_double(LntDecimal decimal, double *value)
{
    const gint64 limit = G_GINT64_CONSTANT(1) << 53;
    if (decimal.digits > limit || decimal.digits < -limit ||
        ABS(decimal.exponent) > MAX_EXACT_POWER)
        return false;
    *value = shift((double)decimal.digits, decimal.exponent);
    return true;
}

static void drop_zeros(LntDecimal *decimal, gint64 power, int zeros)
{
    if (decimal->digits % power == 0 && decimal->exponent + zeros <= MAX_EXACT_POWER) {
        decimal->digits /= power;
        decimal->exponent += zeros;
    }
}

bool lnt_decimal_from_double(double value, LntDecimal *decimal)
{
    *decimal = (LntDecimal){0};
    if (!isnormal(value))
        return value == 0 && !signbit(value);

    int magnitude = (int)floor((ilogb(value) + 1) * G_LOG_2_BASE_10);
    decimal->exponent = MAX(magnitude + 1 - EXACT_DIGITS, -MAX_EXACT_POWER);
    if (decimal->exponent > MAX_EXACT_POWER)
        return false;
    decimal->digits = (gint64)(shift(value, -decimal->exponent) + copysign(0.5, value));
    drop_zeros(decimal, 100000000, 8);
    drop_zeros(decimal, 10000, 4);
    drop_zeros(decimal, 100, 2);
    drop_zeros(decimal, 10, 1);
    return shift((double)decimal->digits, decimal->exponent) == value;
}

/* Without an exponent. Several times faster than printf, which is most of the cost of `export`. */
static void format_plain(LntDecimal decimal, char *text)
{
    char reversed[LNT_NUMBER_TEXT_SIZE];
    int length = 0;
    for (; decimal.exponent > 0; decimal.exponent--)
        reversed[length++] = '0';
    gint64 rest = ABS(decimal.digits);
    for (int place = decimal.exponent; rest > 0 || place <= 0; place++, rest /= 10) {
        if (place == 0 && decimal.exponent < 0)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + rest % 10);
    }
    if (decimal.digits < 0)
        *text++ = '-';
    while (length > 0)
        *text++ = reversed[--length];
    *text = '\0';
}

const char *lnt_number_format(double value, char text[LNT_NUMBER_TEXT_SIZE])
{
    LntDecimal decimal;
    bool moderate = value == 0 || (fabs(value) >= 1e-6 && fabs(value) < 1e15);
    if (moderate && lnt_decimal_from_double(value, &decimal)) {
        format_plain(decimal, text);
        return text;
    }
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(text, LNT_NUMBER_TEXT_SIZE, formats[i], value);
        if (g_ascii_strtod(text, NULL) == value)
            break;
    }
    return text;
}

char *lnt_time_format(gint64 time)
{
    if (time == LNT_NO_TIME)
        return NULL;
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) date = g_date_time_add(epoch, time);
    return date ? g_date_time_format_iso8601(date) : NULL;
}

bool lnt_formula_needs_guard(const char *text)
{
    while (*text == '\'')
        text++;
    return *text && strchr("=+-@\t\r", *text);
}

const char *lnt_formula_unguard(const char *text)
{
    return text[0] == '\'' && lnt_formula_needs_guard(text) ? text + 1 : text;
}

void lnt_text_append_regex(GString *regex, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\.[()*+?{|^$", text[i]))
            g_string_append_c(regex, '\\');
        g_string_append_c(regex, text[i]);
    }
}

bool lnt_duration_parse(const char *text, const char *name, double *seconds, GError **error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    if (!text)
        return true;
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    for (size_t i = 0; number > 0 && i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) == 0) {
            *seconds = number * units[i].seconds;
            return true;
        }
    }
    return lnt_fail(error, "%s '%s' is not a length of time" LNT_HINT "write 90s, 20m or 1.5h",
                    name, text);
}

int lnt_text_compare(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *lnt_name_fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    if (g_str_has_suffix(g_strstrip(plain), "."))
        *strrchr(plain, '.') = '\0';
    return g_utf8_casefold(plain, -1);
}
