#include "support/check.h"

#include <math.h>

#include "model/text.h"

static void test_numbers_are_written_short(G_GNUC_UNUSED void **state)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0"},
                 {-0.0, "-0"},
                 {1.302, "1.302"},
                 {-0.05, "-0.05"},
                 {41800, "41800"},
                 {1e-6, "0.000001"},
                 {1.1272e-9, "1.1272e-09"},
                 {1e300, "1e+300"},
                 {0.1 + 0.2, "0.30000000000000004"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char text[LNT_NUMBER_TEXT_SIZE];
        assert_string_equal(lnt_number_format(cases[i].value, text), cases[i].text);
    }
}

static void test_every_number_reads_back_exactly(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        double value =
            g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -30, 45));
        char text[LNT_NUMBER_TEXT_SIZE];
        if (i % 2)
            value = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.6g", value), NULL);
        if (g_ascii_strtod(lnt_number_format(value, text), NULL) != value)
            fail_msg("%.17g is written as %s", value, text);
        LntDecimal decimal;
        double back = NAN;
        if (lnt_decimal_from_double(value, &decimal))
            assert_true(lnt_decimal_to_double(decimal, &back) && back == value);
        else
            assert_false(i % 2 && fabs(value) > 1e-16 && fabs(value) < 1e22);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_are_written_short),
        cmocka_unit_test(test_every_number_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
