#include "support/check.h"

#include "model/builder.h"

/* A test of one series, whose id is the test's. A value of 0 is no sample. */
typedef struct {
    LntId test;
    LntStatus status;
    const char *hash;
    double value;
} Row;

static GPtrArray *build(const Row *rows, size_t count)
{
    g_autoptr(LntBuilder) builder = lnt_builder_new();
    for (size_t i = 0; i < count; i++) {
        lnt_builder_test(builder, rows[i].test, rows[i].status, rows[i].hash, NULL);
        lnt_builder_samples(builder, rows[i].test, &rows[i].value, rows[i].value != 0, false);
    }
    return lnt_builder_finish(builder);
}

/* "pass a 1 2" */
static void assert_test(const LntResults *results, LntId test, const char *expected)
{
    const LntOutcome *outcome = lnt_results_outcome(results, test);
    assert_non_null(outcome);
    const char *hash = lnt_outcome_hash(outcome);
    g_autoptr(GString) text = g_string_new(lnt_status_name(outcome->status));
    g_string_append_printf(text, " %s", hash ? hash : "-");
    const LntCell *cell = lnt_results_cell(results, test);
    for (guint32 i = 0; cell && i < cell->count; i++)
        g_string_append_printf(text, " %g", results->samples[cell->first + i]);
    assert_string_equal(text->str, expected);
}

static void test_rows_in_any_order_are_gathered_and_binaries_kept_apart(G_GNUC_UNUSED void **state)
{
    static const Row rows[] = {
        {7, LNT_STATUS_PASS, "a", 1}, {2, LNT_STATUS_PASS, NULL, 5}, {7, LNT_STATUS_PASS, "b", 2},
        {2, LNT_STATUS_FAIL, "c", 0}, {7, LNT_STATUS_PASS, "a", 3},  {7, LNT_STATUS_PASS, "", 4},
    };
    g_autoptr(GPtrArray) layers = build(rows, G_N_ELEMENTS(rows));
    assert_int_equal(layers->len, 2);
    assert_test(layers->pdata[0], 7, "pass a 1 3 4");
    assert_test(layers->pdata[0], 2, "fail c 5");
    assert_null(lnt_results_measured(layers->pdata[0], 2));
    assert_test(layers->pdata[1], 7, "pass b 2");
    assert_null(lnt_results_outcome(layers->pdata[1], 2));
}

static void test_the_newest_batch_stands_for_the_run(G_GNUC_UNUSED void **state)
{
    static const struct {
        Row older, newer;
        const char *expected;
    } cases[] = {
        {{0, LNT_STATUS_PASS, "a", 1}, {0, LNT_STATUS_PASS, "a", 2}, "pass a 1 2"},
        {{0, LNT_STATUS_PASS, "a", 1}, {0, LNT_STATUS_PASS, "b", 2}, "pass b 2"},
        {{0, LNT_STATUS_PASS, "a", 1}, {0, LNT_STATUS_PASS, NULL, 2}, "pass a 1 2"},
        {{0, LNT_STATUS_FAIL, "a", 1}, {0, LNT_STATUS_PASS, "a", 2}, "pass a 2"},
        {{0, LNT_STATUS_PASS, "a", 1}, {0, LNT_STATUS_FAIL, "a", 0}, "fail a"},
        {{0, LNT_STATUS_PASS, "a", 1}, {0, LNT_STATUS_SKIPPED, "a", 0}, "pass a 1"},
        {{0, LNT_STATUS_PASS, "a", 1}, {0, LNT_STATUS_SKIPPED, "b", 0}, "skipped b"},
        {{0, LNT_STATUS_PASS, "a", 1}, {1, LNT_STATUS_PASS, "b", 2}, "pass a 1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) batches = build(&cases[i].older, 1);
        g_ptr_array_extend_and_steal(batches, build(&cases[i].newer, 1));
        g_autoptr(LntResults) run = lnt_results_merge(batches, NULL);
        assert_test(run, 0, cases[i].expected);
    }
}

static void test_a_change_of_the_kind_of_hash_is_no_rebuild(G_GNUC_UNUSED void **state)
{
    static const struct {
        LntIdentity a, b;
        LntBinary expected;
    } cases[] = {
        {{{1, 0}}, {{3, 0}}, LNT_BINARY_CHANGED}, {{{1, 0}}, {{1, 5}}, LNT_BINARY_SAME},
        {{{1, 5}}, {{3, 5}}, LNT_BINARY_SAME},    {{{1, 5}}, {{1, 7}}, LNT_BINARY_CHANGED},
        {{{1, 0}}, {{0, 5}}, LNT_BINARY_UNKNOWN}, {{{5, 0}}, {{0, 5}}, LNT_BINARY_SAME},
        {{{0, 0}}, {{0, 0}}, LNT_BINARY_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(lnt_identity_compare(cases[i].a, cases[i].b), cases[i].expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rows_in_any_order_are_gathered_and_binaries_kept_apart),
        cmocka_unit_test(test_the_newest_batch_stands_for_the_run),
        cmocka_unit_test(test_a_change_of_the_kind_of_hash_is_no_rebuild),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
