#include "profile/formats.h"
#include "support/check.h"

static LntProfile *parse(const char *text)
{
    LntProfile *profile = lnt_profile_new("text");
    g_autoptr(LntPerfText) reader = lnt_perf_text_new(profile);
    assert_true(lnt_perf_text_feed(reader, text, strlen(text), NULL));
    assert_true(lnt_perf_text_finish(reader, NULL));
    return profile;
}

static void test_every_layout_gives_the_sample(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *text, *event, *symbol, *path;
        double period;
    } cases[] = {
        {"  gzip 47 1.5:  250000 cpu-clock:  12ac f+0x2c (/bin/gzip)\n", "cpu-clock", "f",
         "/bin/gzip", 250000},
        {"a: b 47/48 [003] 1.5: 7 cycles:ppp: 12ac f+0x2c (/bin/gzip)\r\n", "cycles:ppp", "f",
         "/bin/gzip", 7},
        {"kworker/0:1 47 1.5: 7 cycles: 12ac f (/a (1)/b)", "cycles", "f", "/a (1)/b", 7},
        {"         7 cycles:  12ac n::f(int) const+0x2c (/b)", "cycles", "n::f(int) const", "/b",
         7},
        {"  gzip  4711 cycles:  12ac f(int)", "cycles", "f(int)", "", 1}, /* a thread, no period */
        {"g 47 1.5: 7 cycles: \n\t 12ac f+0x2c (/b)\n\t 10ae main+0x1e (/b)\n\n", "cycles", "f",
         "/b", 7},
        {"g 47 1.5: 7 cycles:\n    12ac in+0x2c (inlined)\n    12ac f+0x2c (/b)\n", "cycles", "f",
         "/b", 7},
        {"g 47 1.5: sched:sched_switch: prev=g\n\t12ac f+0x2c (/b)\n", "sched:sched_switch", "f",
         "/b", 1},
        {"# header\ng 47 1.4: PERF_RECORD_COMM exec: g:47/47\ng 47 1.5: 7 cycles: 12ac [unknown] "
         "(/b)",
         "cycles", "[unknown]", "/b", 7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LntProfile) profile = parse(cases[i].text);
        if (profile->events->len != 1 || profile->functions->len == 0)
            fail_msg("not one event and a function: %s", cases[i].text);
        const LntFunction *function = profile->functions->pdata[0];
        assert_string_equal(lnt_profile_event(profile, 0)->name, cases[i].event);
        assert_string_equal(function->symbol, cases[i].symbol);
        assert_string_equal(function->dso->path, cases[i].path);
        assert_near(lnt_function_tally(function, 0).count, cases[i].period, 0);
    }
}

static void test_a_jit_compilers_function_is_one_in_all_executions(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile =
        parse("a 1 1.0: 3 cycles: 55012ac JS:hot+0x2c (/tmp/perf-1.map)\n"
              "a 2 1.1: 4 cycles: 7709510 JS:hot+0x10 (/tmp/perf-2.map)\n");
    assert_int_equal(profile->functions->len, 1);
}

static void test_a_sample_without_its_binary_is_noted(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) clone = parse("g 47 1.5: 7 cycles:\n\t12ac in+0x2c (inlined)\n\t12ac "
                                        "f+0x2c (inlined)\n\t10ae main+0x1e (/b)\n");
    g_autoptr(LntProfile) usual =
        parse("g 47 1.5: 7 cycles:\n\t12ac in+0x2c (inlined)\n\t12ac f+0x2c (/b)\n");
    assert_int_equal(usual->notes->len, 0);
    assert_int_equal(clone->notes->len, 1);
    assert_non_null(strstr(clone->notes->pdata[0], "--no-inline"));
}

static void test_periods_add_up_wherever_a_program_is_loaded(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile = parse("a 1 1.0: 3 cycles: 55012ac f+0x2c (/b)\n"
                                          "a 2 1.1: 4 cycles: 77092ac f+0x2c (/b)\n"
                                          "a 2 1.2: 9 cycles: 7709510 f+0x10 (/b)\n");
    assert_int_equal(profile->functions->len, 2); /* the last is a namesake elsewhere */
    LntTally tally = lnt_function_tally(profile->functions->pdata[0], 0);
    assert_near(tally.count, 7, 0);
    assert_near(tally.variance, 25, 0);
    assert_near(tally.samples, 2, 0);
    assert_near(lnt_profile_event(profile, 0)->total.count, 16, 0);
}

static void test_strange_lines_are_noted(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile = parse("a 1 1.0: 3 cycles: 12ac f+0x2c (/b)\noops\n");
    assert_int_equal(profile->notes->len, 1);
    assert_non_null(strstr(profile->notes->pdata[0], "line 2"));
}

static void test_other_text_has_no_events(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile = parse("name: value\n{\"a\": 12 }\n");
    assert_int_equal(profile->events->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_layout_gives_the_sample),
        cmocka_unit_test(test_a_jit_compilers_function_is_one_in_all_executions),
        cmocka_unit_test(test_a_sample_without_its_binary_is_noted),
        cmocka_unit_test(test_periods_add_up_wherever_a_program_is_loaded),
        cmocka_unit_test(test_strange_lines_are_noted),
        cmocka_unit_test(test_other_text_has_no_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
