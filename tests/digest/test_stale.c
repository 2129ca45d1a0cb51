/* Stale machines, which need a clock that the test sets. */
#include "digest/internal.h"

#include <glib/gstdio.h>
#include <math.h>

#include "model/builder.h"
#include "support/check.h"

typedef struct {
    char *folder, *path;
    LntEngine *engine;
    gint64 today;
    int revision;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = g_dir_make_tmp(NULL, NULL);
    fixture->path = g_build_filename(fixture->folder, "store.db", NULL);
    fixture->engine = lnt_engine_new(lnt_store_open(fixture->path, LNT_STORE_CREATE, NULL),
                                     lnt_settings_new(), NULL);
    fixture->today = g_get_real_time();
    return fixture->engine ? 0 : -1;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    lnt_engine_free(fixture->engine);
    g_remove(fixture->path);
    g_remove(fixture->folder);
    g_free(fixture->path);
    g_free(fixture->folder);
    g_free(fixture);
    return 0;
}

static gint64 time_of(const Fixture *fixture, double day)
{
    return fixture->today + (gint64)(day * G_TIME_SPAN_DAY);
}

/* Imports, now, a run of each of these days. Day 0 is today; NAN is a run with no time. */
static void import(Fixture *fixture, const double *days, size_t count)
{
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    LntHistory *history = lnt_history_new("m");
    g_ptr_array_add(histories, history);
    LntId test = lnt_catalog_add_test(history->catalog, "t");
    for (size_t i = 0; i < count; i++) {
        g_autoptr(LntBuilder) builder = lnt_builder_new();
        lnt_builder_test(builder, test, LNT_STATUS_PASS, NULL, NULL);
        g_autoptr(GPtrArray) results = lnt_builder_finish(builder);
        g_autofree char *revision = g_strdup_printf("%d", ++fixture->revision);
        lnt_history_add_batch(
            history, revision,
            (LntBatch){.time = isnan(days[i]) ? LNT_NO_TIME : time_of(fixture, days[i]),
                       .results = g_ptr_array_steal_index(results, 0)});
    }
    g_autoptr(GArray) imported = g_array_new(FALSE, FALSE, sizeof(LntImported));
    assert_true(
        lnt_store_import(fixture->engine->store, histories, (LntImportOptions){0}, imported, NULL));
}

#define IMPORT(fixture, ...)                                                                       \
    import((fixture), (const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

/* Delivers the digest of that day, and says whether it told of a stale machine. */
static bool mails_stale(Fixture *fixture, double day)
{
    fixture->engine->now = time_of(fixture, day);
    g_autoptr(LntDigest) digest = lnt_digest_new(fixture->engine, &(LntDigestOptions){0}, NULL);
    assert_non_null(digest);
    assert_true(lnt_store_record_delivery(fixture->engine->store, digest->delivered, NULL));
    return digest->stale->len > 0;
}

static void test_each_outage_is_mailed_once(void **state)
{
    IMPORT(*state, -5, -4, -3, -2, -1, 0);
    assert_false(mails_stale(*state, 2.5));
    assert_true(mails_stale(*state, 3.5));
    assert_false(mails_stale(*state, 4.5));
    assert_false(mails_stale(*state, 100));
    IMPORT(*state, 101);
    assert_false(mails_stale(*state, 102));
    assert_true(mails_stale(*state, 105));
}

static void test_a_weekly_machine_has_three_weeks(void **state)
{
    IMPORT(*state, -21, -14, -7, 0);
    assert_false(mails_stale(*state, 20));
    assert_true(mails_stale(*state, 22));
}

static void test_a_long_weekend_is_not_stale(void **state)
{
    IMPORT(*state, -18, -17, -16, -15, -14, -11, -10, -9, -8, -7, -4, -3, -2, -1, 0);
    assert_false(mails_stale(*state, 4.2));
    assert_true(mails_stale(*state, 5));
}

static void test_importing_an_old_history_is_not_stale(void **state)
{
    IMPORT(*state, -403, -402, -401, -400);
    assert_false(mails_stale(*state, 0.5));
    assert_true(mails_stale(*state, 3.5));
}

static void test_an_unknown_schedule_has_a_week(void **state)
{
    IMPORT(*state, NAN, NAN, NAN, NAN);
    assert_false(mails_stale(*state, 6.5));
    assert_true(mails_stale(*state, 7.5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_outage_is_mailed_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_weekly_machine_has_three_weeks, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_long_weekend_is_not_stale, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_importing_an_old_history_is_not_stale, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_an_unknown_schedule_has_a_week, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
