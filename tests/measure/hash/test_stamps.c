#include <string.h>

#include "measure/hash/stamps.h"
#include "support/check.h"

static void test_only_build_stamps_are_found(void **state)
{
    (void)state;
    /* '|' stands for the end of a string. */
    static const struct {
        const char *text, *masked;
    } cases[] = {
        {"Jan  2 2027", "###########"},
        {"at 23:59:59: go", "at ########: go"},
        {"v1 (Dec 31 1999 00:00:00)", "v1 (########### ########)"},
        {"Dec 31 199900:00:00", "###################"},
        {"Sat Jan  2 10:28:43 2027", "########################"},
        {"10:00:00|10:00:01|10:00:02|10:00:03", "########|########|########|########"},
        {"10:00:00 10:00:01 10:00:02 10:00:03", NULL},
        {"24:00:00 12:60:00 Jan 02 2027", NULL},
        {"Foo  2 2027 Jan  2 4096", NULL},
        {"00:11:22:33:44:55 112:30:00", NULL},
        {"2027-01-02T10:28:43 2027-01-02 10:28:43", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int shift = 0; shift < 4; shift++) {
            g_autofree char *text = g_strdup_printf("%*s%s", shift, "", cases[i].text);
            g_autofree char *bytes = g_strdelimit(g_strdup(text), "|", '\0');
            g_autoptr(GArray) stamps = lnt_stamps_find(bytes, strlen(text));
            for (guint j = 0; j < stamps->len; j++) {
                LntSpan span = g_array_index(stamps, LntSpan, j);
                memset(text + span.start, '#', span.length);
            }
            assert_string_equal(text + shift, cases[i].masked ? cases[i].masked : cases[i].text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_only_build_stamps_are_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
