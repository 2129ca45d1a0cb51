#include "support/check.h"

#include <glib.h>

#include "model/unit.h"

static void test_units_convert_as_if_typed_in_the_base_unit(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *unit;
        double value;
        const char *base;
        double converted;
    } cases[] = {
        {"ms", 1.3, "s", 0.0013},
        {"µs", 2000, "s", 0.002},
        {"ns/op", 55.76, "s", 55.76e-9},
        {" MS ", 4.35, "s", 0.00435},
        {"KiB", 1.5, "B", 1536},
        {"kB", 1.1, "B", 1100},
        {"MB/s", 2.5, "B/s", 2.5e6},
        {"ops/ms", 1.2, "ops/s", 1200},
        {"allocs/op", 3, "allocs", 3},
        {"min", 2, "s", 120},
        {"widgets", 7, "widgets", 7},
        {"user-ns/op", 250, "s", 250e-9},
        {"min-ns", 250, "s", 250e-9},
        {"peak-RSS-bytes", 9, "B", 9},
        {"read-MB/s", 2, "B/s", 2e6},
        {"Megabytes", 150, "B", 150e6},
        {"ns/iteration", 3, "s", 3e-9},
        {"MS/s", 1911, "MS/s", 1911},
        {"ms/s", 20, "s/s", 0.02},
        {"ops-per-sec", 5, "ops-per-sec", 5},
        {"req-s", 5, "req-s", 5},
        {"GB-sec", 5, "GB-sec", 5},
        {"milli-seconds", 5, "milli-seconds", 5},
        {"depth-min", 5, "depth-min", 5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        LntUnit unit = lnt_unit_parse(cases[i].unit);
        assert_ptr_equal(unit.base, g_intern_string(cases[i].base));
        assert_near(lnt_unit_convert(&unit, cases[i].value), cases[i].converted, 0);
    }
    assert_null(lnt_unit_parse("").base);
}

static void test_a_heading_may_end_with_its_unit(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"time_ns", "ns"},
        {"Time(ms)", "ms"},
        {"elapsedMs", "Ms"},
        {"p99_us", "us"},
        {"vm_ms_median", "ms"},
        {"ns_per_eval", "ns"},
        {"ns/op", "ns"},
        {"ns_op", "ns"},
        {"time_per_op_ms", "ms"},
        {"time/ms", "ms"},
        {"s", "s"},
        {"min_s", "s"},
        {"Time s", "s"},
        {"rss_KiB", "KiB"},
        {"wasm_bytes", "bytes"},
        {"ops_per_sec", "ops/sec"},
        {"rows_per_min", "rows/min"},
        {"output_tok_s", "tok/s"},
        {"read_mb_s", "mb/s"},
        {"render_fps", "fps"},
        {"sleep_10_ms", NULL},
        {"sleep_10ms", NULL},
        {"Deploy US", NULL},
        {"Error(s)", NULL},
        {"time_min", NULL},
        {"plan_b", NULL},
        {"items", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (g_strcmp0(lnt_name_unit(cases[i][0]), cases[i][1]) != 0)
            fail_msg("wrong unit for '%s'", cases[i][0]);
    }
}

static void test_names_and_units_imply_a_direction(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *metric, *unit;
        LntBetter better;
    } cases[] = {
        {"execution_time", NULL, LNT_BETTER_LOWER},
        {"score", NULL, LNT_BETTER_HIGHER},
        {"score", "s", LNT_BETTER_LOWER},
        {"bytes_per_second", NULL, LNT_BETTER_HIGHER},
        {"itemsPerSecond", NULL, LNT_BETTER_HIGHER},
        {"speed", "B/s", LNT_BETTER_HIGHER},
        {"errors_per_second", NULL, LNT_BETTER_LOWER},
        {"time_per_op_sec", NULL, LNT_BETTER_LOWER},
        {"sec_per_iter", NULL, LNT_BETTER_LOWER},
        {"ops_sec", NULL, LNT_BETTER_HIGHER},
        {"p99_ms", NULL, LNT_BETTER_LOWER},
        {"pause", "s/s", LNT_BETTER_LOWER},
        {"upload", "MS/s", LNT_BETTER_HIGHER},
        {"time/s", NULL, LNT_BETTER_LOWER},
        {"ops/ms", NULL, LNT_BETTER_HIGHER},
        {"requests_per_minute", NULL, LNT_BETTER_HIGHER},
        {"download", "Mbps", LNT_BETTER_HIGHER},
        {"instructions_per_cycle", NULL, LNT_BETTER_HIGHER},
        {"cycles_per_instruction", NULL, LNT_BETTER_LOWER},
        {"branch-misses", NULL, LNT_BETTER_LOWER},
        {"underscores", NULL, LNT_BETTER_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (lnt_metric_better(cases[i].metric, cases[i].unit) != cases[i].better)
            fail_msg("wrong direction for %s", cases[i].metric);
    }
}

static void test_the_hash_does_not_speak_for_the_build(G_GNUC_UNUSED void **state)
{
    assert_true(lnt_metric_follows_hash("execution_time"));
    assert_true(lnt_metric_follows_hash("code_size"));
    assert_false(lnt_metric_follows_hash("compile_time"));
    assert_false(lnt_metric_follows_hash("link_maxrss"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_units_convert_as_if_typed_in_the_base_unit),
        cmocka_unit_test(test_a_heading_may_end_with_its_unit),
        cmocka_unit_test(test_names_and_units_imply_a_direction),
        cmocka_unit_test(test_the_hash_does_not_speak_for_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
