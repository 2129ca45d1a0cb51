#include <math.h>

#include "ingest/csv/numbers.h"
#include "ingest/parse.h"
#include "support/check.h"

static void test_the_quick_way_agrees_with_strtod(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100000; round++) {
        char text[32] = {0};
        int length = g_rand_int_range(random, 2, 24);
        for (int i = 0; i < length; i++)
            text[i] = (char)g_rand_int_range(random, '0', '9' + 1);
        text[g_rand_int_range(random, 0, length)] = '.';
        double value = NAN;
        if (!lnt_parse_number(text, &value) || value != g_ascii_strtod(text, NULL))
            fail_msg("'%s' gives %.17g", text, value);
    }
}

static void test_decimal_marks_and_groups(void **state)
{
    (void)state;
    static const struct {
        char separator;
        const char *text;
        double value; /* NAN where it is refused */
    } cases[] = {
        {',', "-1.5e3", -1500},      {',', "1,234.5", 1234.5},
        {',', "1'234", 1234},        {';', "1.234.567", 1234567},
        {';', "1 234,5", 1234.5},    {';', "1,5E-3", 0.0015},
        {';', "1,234", 1.234},       {'\t', "0,123", 0.123},
        {',', "1234,567", 1234.567}, {'\t', "1,234", NAN},
        {',', "1,234", NAN},         {',', "1,23,4", NAN},
        {',', "1.2.3", NAN},         {',', "0x10", NAN},
        {',', "1e999", NAN},         {',', ".", NAN},
        {',', "1 2", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        LntNumberStyle style = {.separator = cases[i].separator};
        double value = NAN;
        bool ok = lnt_number_style_read(&style, cases[i].text, 1, &value) &&
                  lnt_number_style_check(&style, NULL);
        if (isnan(cases[i].value) ? ok : !ok || value != cases[i].value)
            fail_msg("'%s' gives %g, and is %s", cases[i].text, value, ok ? "taken" : "refused");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_quick_way_agrees_with_strtod),
                                       cmocka_unit_test(test_decimal_marks_and_groups)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
