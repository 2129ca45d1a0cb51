/* All that a store holds besides runs, and how it is merged. */
#include <math.h>

#include "made.h"
#include "store/store.h"

/* With one run of machine "m", called "night" for want of a revision. */
static LntStore *store_with_run(const char *path, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(LntHistory) history = made_history("m");
    LntRun *run = made_batch(history, "night", random);
    run->naming = LNT_NAMED_BY_ARRIVAL;
    g_autoptr(GBytes) profile = g_bytes_new(path, 4);
    lnt_run_attach(run, "test1", profile);
    LntStore *store = made_store(path);
    made_import(store, history, NULL);
    return store;
}

static void assert_profile(LntStore *store, const char *revision, const char *expected)
{
    g_autoptr(GBytes) bytes = NULL;
    assert_true(lnt_store_profile(store, "m", revision, "test1", &bytes, NULL));
    assert_int_equal(!bytes, !expected);
    if (bytes)
        assert_memory_equal(g_bytes_get_data(bytes, NULL), expected, 4);
}

static gint64 drop_night(LntStore *store)
{
    LntTriage drop = {.kind = LNT_TRIAGE_DROP, .until = LNT_NO_TIME, .revision = "night"};
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, &drop);
    assert_true(lnt_store_add_triage(store, all, NULL));
    return drop.stored_id;
}

static LntExperiment *saved_rerun(LntStore *store)
{
    LntExperiment *rerun = lnt_experiment_new(LNT_EXPERIMENT_RERUN);
    rerun->test = g_strdup("test1");
    rerun->since = g_strdup("night");
    lnt_experiment_arm(rerun, "test1", "night", NULL);
    assert_true(lnt_store_save_experiment(store, "m", rerun, NULL));
    return rerun;
}

static void test_an_experiment_is_replaced(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntStore) store = store_with_run("a.db", 1);
    g_autoptr(LntExperiment) rerun = saved_rerun(store);
    g_array_append_val(lnt_experiment_arm(rerun, "control", "night", "ab")->samples, (double){0.1});
    rerun->conclusion = LNT_CONCLUSION_UNCHANGED;
    rerun->figures = (LntFigures){2, 2.5, -0.0, -INFINITY, 1e300, NAN, 0.9};
    assert_true(lnt_store_save_experiment(store, "m", rerun, NULL));

    g_autoptr(LntHistory) history = lnt_store_history(store, "m", NULL);
    assert_int_equal(history->experiments->len, 1);
    const LntExperiment *stored = history->experiments->pdata[0];
    assert_int_equal(stored->conclusion, LNT_CONCLUSION_UNCHANGED);
    assert_true(stored->figures.after == 2.5 && isnan(stored->figures.p_value));
    const LntArm *empty = stored->arms->pdata[0], *control = stored->arms->pdata[1];
    assert_true(!empty->hash && empty->samples->len == 0);
    assert_string_equal(control->hash, "ab");
    assert_near(g_array_index(control->samples, double, 0), 0.1, 0);
}

static void test_an_experiment_needs_no_run(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntStore) store = made_store("a.db");
    lnt_experiment_free(saved_rerun(store));
    g_auto(GStrv) with_runs = lnt_store_machines(store, NULL);
    g_auto(GStrv) all = lnt_store_all_machines(store, NULL);
    assert_null(with_runs[0]);
    g_autoptr(LntHistory) history = lnt_store_history(store, all[0], NULL);
    assert_int_equal(history->experiments->len, 1);
}

static void test_triage_is_added_and_removed(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntStore) store = store_with_run("a.db", 1);
    gint64 first = drop_night(store), second = drop_night(store);
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    g_ptr_array_add(unwanted, &(LntTriage){.stored_id = first});
    assert_true(lnt_store_remove_triage(store, unwanted, NULL));
    g_ptr_array_insert(unwanted, 0, &(LntTriage){.stored_id = second});
    assert_false(lnt_store_remove_triage(store, unwanted, NULL));
    g_autoptr(GPtrArray) all = lnt_store_triage(store, NULL);
    assert_int_equal(all->len, 1);
    const LntTriage *left = all->pdata[0];
    assert_true(left->stored_id == second && left->kind == LNT_TRIAGE_DROP);
    assert_true(left->until == LNT_NO_TIME && !left->machine);
    assert_true(lnt_store_remove_triage(store, all, NULL));
    assert_true(drop_night(store) > second);
}

static void test_a_mark_is_replaced_and_mail_adds_up(G_GNUC_UNUSED void **state)
{
    gint64 start = g_get_real_time();
    g_autoptr(LntStore) store = store_with_run("a.db", 1);
    for (int i = 0; i < 2; i++) {
        g_autoptr(LntDeliveries) sent = lnt_deliveries_new();
        LntMailMark mark = {"m", i ? "2" : "1", i};
        LntMailed mailed = {"m", "test1", "", "failed", "", "1", mark.revision};
        g_array_append_val(sent->marks, mark);
        g_array_append_val(sent->mailed, mailed);
        assert_true(lnt_store_record_delivery(store, sent, NULL));
    }
    g_autoptr(LntDeliveries) all = lnt_store_deliveries(store, NULL);
    assert_true(all->marks->len == 1 && all->mailed->len == 2);
    assert_string_equal(g_array_index(all->marks, LntMailMark, 0).revision, "2");
    assert_string_equal(g_array_index(all->mailed, LntMailed, 1).verdict, "failed");
    g_autoptr(GArray) times = lnt_store_import_times(store, "m", 5, NULL);
    assert_true(times->len == 1 && g_array_index(times, gint64, 0) >= start);
}

static void test_a_replaced_checkpoint_is_gone(G_GNUC_UNUSED void **state)
{
    lnt_store_close(store_with_run("a.db", 1));
    g_autoptr(LntStore) store = lnt_store_open("a.db", LNT_STORE_READ, NULL);
    g_autoptr(GBytes) old = g_bytes_new("old", 3);
    enum { LARGE = 345678 };
    guint8 *data = g_malloc(LARGE);
    for (size_t i = 0; i < LARGE; i++)
        data[i] = (guint8)(i % 251);
    g_autoptr(GBytes) fresh = g_bytes_new_take(data, LARGE);
    LntCheckpoint first = {1, 5, 7}, second = {1, 6, G_MAXUINT64};
    lnt_store_write_checkpoint(store, "m", first, &old, 1);
    g_autoptr(GBytes) head = g_bytes_new_from_bytes(fresh, 0, 7), none = g_bytes_new(NULL, 0);
    g_autoptr(GBytes) tail = g_bytes_new_from_bytes(fresh, 7, LARGE - 7);
    lnt_store_write_checkpoint(store, "m", second, (GBytes *[]){head, none, tail}, 3);
    g_autoptr(GArray) listed = lnt_store_checkpoints(store, "m");
    assert_int_equal(listed->len, 1);
    assert_null(lnt_store_read_checkpoint(store, "m", first));
    g_autoptr(GBytes) read =
        lnt_store_read_checkpoint(store, "m", g_array_index(listed, LntCheckpoint, 0));
    assert_true(g_bytes_equal(read, fresh));
}

static void test_a_merge_follows_a_renamed_run_and_adds_once(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntStore) store = store_with_run("a.db", 1), other = store_with_run("b.db", 2);
    drop_night(other);
    lnt_experiment_free(saved_rerun(other));
    LntStoredCounter ours[] = {{"cycles", "wrong", NULL}};
    LntStoredCounter theirs[] = {{"cycles", "ok", NULL}, {"branches", "wrong", "too few"}};
    assert_true(lnt_store_set_counters(store, "m", ours, 1, NULL));
    assert_true(lnt_store_set_counters(other, "m", theirs, 2, NULL));
    g_autoptr(LntHistory) from = lnt_store_history(other, "m", NULL);
    assert_int_equal(made_import(store, from, other).new_runs, 1);
    assert_int_equal(made_import(store, from, other).repeats, 1);

    assert_profile(store, "night", "a.db");
    assert_profile(store, "night-2", "b.db");
    assert_profile(store, "never", NULL);
    g_autoptr(GPtrArray) triage = lnt_store_triage(store, NULL);
    assert_int_equal(triage->len, 1);
    assert_string_equal(((LntTriage *)triage->pdata[0])->revision, "night-2");
    assert_string_equal(((LntTriage *)triage->pdata[0])->machine, "m");
    g_autoptr(LntHistory) merged = lnt_store_history(store, "m", NULL);
    assert_int_equal(merged->experiments->len, 1);
    assert_string_equal(((LntExperiment *)merged->experiments->pdata[0])->since, "night-2");
    g_auto(GStrv) wrong = lnt_store_wrong_counters(store, "m", NULL);
    assert_true(g_strv_equal((const char *const *)wrong, (const char *[]){"branches", NULL}));
}

static void test_a_merged_accept_keeps_its_lower_bound(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntStore) store = store_with_run("a.db", 1), other = store_with_run("b.db", 2);
    LntTriage accept = {.kind = LNT_TRIAGE_ACCEPT,
                        .until = LNT_NO_TIME,
                        .test = "test1",
                        .revision = "later",
                        .after = "night",
                        .level = NAN};
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_ptr_array_add(added, &accept);
    assert_true(lnt_store_add_triage(other, added, NULL));
    g_autoptr(LntHistory) from = lnt_store_history(other, "m", NULL);
    assert_int_equal(made_import(store, from, other).new_runs, 1);

    g_autoptr(GPtrArray) triage = lnt_store_triage(store, NULL);
    assert_int_equal(triage->len, 1);
    const LntTriage *merged = triage->pdata[0];
    assert_string_equal(merged->after, "night-2");
    assert_true(isnan(merged->level));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_an_experiment_is_replaced),
        FOLDER_TEST(test_an_experiment_needs_no_run),
        FOLDER_TEST(test_triage_is_added_and_removed),
        FOLDER_TEST(test_a_mark_is_replaced_and_mail_adds_up),
        FOLDER_TEST(test_a_replaced_checkpoint_is_gone),
        FOLDER_TEST(test_a_merge_follows_a_renamed_run_and_adds_once),
        FOLDER_TEST(test_a_merged_accept_keeps_its_lower_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
