#include "ingest/date.h"

#include "support/check.h"

static void test_spellings(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"2024-01-31", "2024-01-31T00:00:00Z"},
        {"2024-01-31 22:05:06.250000", "2024-01-31T22:05:06.250000Z"},
        {"2024-01-31T22:05+09:00", "2024-01-31T13:05:00Z"},
        {"2024-01-31 22:05:06 -0530", "2024-02-01T03:35:06Z"},
        {"2024-01-31 22:05:06 UTC", "2024-01-31T22:05:06Z"},
        {"20240131T220506Z", "2024-01-31T22:05:06Z"},
        {"20240131T2205", "2024-01-31T22:05:00Z"},
        {"2024/1/31", "2024-01-31T00:00:00Z"},
        {"1.2.2024", "2024-02-01T00:00:00Z"},
        {"31/01/2024 9:05", "2024-01-31T09:05:00Z"},
        {"1/31/2024 12:05:06 AM", "2024-01-31T00:05:06Z"},
        {"1/31/2024, 9:05 PM", "2024-01-31T21:05:00Z"},
        {"2/2/2024", "2024-02-02T00:00:00Z"},
        {"31 January 2024", "2024-01-31T00:00:00Z"},
        {"Jan 31, 2024", "2024-01-31T00:00:00Z"},
        {"Wed, 31 Jan 2024 22:05:06 +0100", "2024-01-31T21:05:06Z"},
        {"Wed Jan 31 22:05:06 2024 +0100", "2024-01-31T21:05:06Z"},
        {"Wed, 31 Jan 2024 22:05:06 +0100 (CET)", "2024-01-31T21:05:06Z"},
        {"Wed Jan 31 2024 22:05:06 GMT+0100 (Central European Standard Time)",
         "2024-01-31T21:05:06Z"},
        {"Wed Jan 31 2024 22:05:06 (CET)", NULL},
        {"1/2/2024", NULL}, /* January or February */
        {"2024-02-30", NULL},
        {"2024-01-31 22:05 CET", NULL},
        {"2024-01-31-rc1", NULL},
        {"1.2.24", NULL},
        {"20240131", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *time = lnt_time_format(lnt_date_time(cases[i][0]));
        if (g_strcmp0(time, cases[i][1]) != 0)
            fail_msg("'%s' gives %s", cases[i][0], time ? time : "no time");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_spellings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
