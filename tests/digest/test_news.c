/* Silences, which need a clock that the test sets. */
#include "digest/news.h"

#include <glib/gstdio.h>
#include <math.h>

#include "model/builder.h"
#include "support/check.h"

typedef struct {
    char *folder, *path;
    LntEngine *engine;
    gint64 today;
    int revision;
} Lab;

static int open_lab(void **state)
{
    Lab *lab = *state = g_new0(Lab, 1);
    lab->folder = g_dir_make_tmp(NULL, NULL);
    lab->path = g_build_filename(lab->folder, "store.db", NULL);
    lab->engine =
        lnt_engine_new(lnt_store_open(lab->path, LNT_STORE_CREATE, NULL), lnt_settings_new(), NULL);
    lab->today = g_get_real_time();
    return lab->engine ? 0 : -1;
}

static int close_lab(void **state)
{
    Lab *lab = *state;
    lnt_engine_free(lab->engine);
    g_remove(lab->path);
    g_remove(lab->folder);
    g_free(lab->path);
    g_free(lab->folder);
    g_free(lab);
    return 0;
}

static gint64 time_of(const Lab *lab, double day)
{
    return lab->today + (gint64)(day * G_TIME_SPAN_DAY);
}

/* Imports, now, a run of each of these days. Day 0 is today; NAN is a run with no time. */
static void import(Lab *lab, const double *days, size_t count)
{
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    LntHistory *history = lnt_history_new("m");
    g_ptr_array_add(histories, history);
    LntId test = lnt_catalog_add_test(history->catalog, "t");
    for (size_t i = 0; i < count; i++) {
        g_autoptr(LntBuilder) builder = lnt_builder_new();
        lnt_builder_test(builder, test, LNT_STATUS_PASS, NULL, NULL);
        g_autoptr(GPtrArray) results = lnt_builder_finish(builder);
        g_autofree char *revision = g_strdup_printf("%d", ++lab->revision);
        lnt_history_add_batch(
            history, revision,
            (LntBatch){.time = isnan(days[i]) ? LNT_NO_TIME : time_of(lab, days[i]),
                       .results = g_ptr_array_steal_index(results, 0)});
    }
    g_autoptr(GArray) imported = g_array_new(FALSE, FALSE, sizeof(LntImported));
    assert_true(lnt_store_import(lab->engine->store, histories, NULL, imported, NULL));
}

#define IMPORT(lab, ...)                                                                           \
    import((lab), (const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

/* Delivers the digest of that day, and says whether it told of a silence. */
static bool mails_silence(Lab *lab, double day)
{
    lab->engine->now = time_of(lab, day);
    g_autoptr(LntNews) news = lnt_news_gather(lab->engine, NULL, NULL);
    assert_non_null(news);
    assert_true(lnt_store_record_delivery(lab->engine->store, news->delivered, NULL));
    return news->digest->silences->len > 0;
}

static void test_each_silence_is_mailed_once(void **state)
{
    IMPORT(*state, -5, -4, -3, -2, -1, 0);
    assert_false(mails_silence(*state, 2.5));
    assert_true(mails_silence(*state, 3.5));
    assert_false(mails_silence(*state, 4.5));
    assert_false(mails_silence(*state, 100));
    IMPORT(*state, 101);
    assert_false(mails_silence(*state, 102));
    assert_true(mails_silence(*state, 105));
}

static void test_a_weekly_machine_has_three_weeks(void **state)
{
    IMPORT(*state, -21, -14, -7, 0);
    assert_false(mails_silence(*state, 20));
    assert_true(mails_silence(*state, 22));
}

static void test_a_long_weekend_is_no_silence(void **state)
{
    IMPORT(*state, -18, -17, -16, -15, -14, -11, -10, -9, -8, -7, -4, -3, -2, -1, 0);
    assert_false(mails_silence(*state, 4.2));
    assert_true(mails_silence(*state, 5));
}

static void test_importing_an_old_history_is_no_silence(void **state)
{
    IMPORT(*state, -403, -402, -401, -400);
    assert_false(mails_silence(*state, 0.5));
    assert_true(mails_silence(*state, 3.5));
}

static void test_an_unknown_rhythm_has_a_week(void **state)
{
    IMPORT(*state, NAN, NAN, NAN, NAN);
    assert_false(mails_silence(*state, 6.5));
    assert_true(mails_silence(*state, 7.5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_silence_is_mailed_once, open_lab, close_lab),
        cmocka_unit_test_setup_teardown(test_a_weekly_machine_has_three_weeks, open_lab, close_lab),
        cmocka_unit_test_setup_teardown(test_a_long_weekend_is_no_silence, open_lab, close_lab),
        cmocka_unit_test_setup_teardown(test_importing_an_old_history_is_no_silence, open_lab,
                                        close_lab),
        cmocka_unit_test_setup_teardown(test_an_unknown_rhythm_has_a_week, open_lab, close_lab),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
