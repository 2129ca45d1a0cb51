#include "profile/profile.h"
#include "support/check.h"

/* Written by the first release. It must never be replaced. */
#define VERSION_1 "profile/fuzz/stored-profile/version-1"

static GBytes *load(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    assert_non_null(file);
    return g_mapped_file_get_bytes(file);
}

static void check_sorter(const LntProfile *profile)
{
    assert_non_null(profile);
    assert_string_equal(lnt_profile_event(profile, 0)->name, "cpu-clock:u");
    assert_near(lnt_profile_event(profile, 0)->total.samples, 546, 0);
    const LntFunction *scan = profile->functions->pdata[1];
    assert_string_equal(scan->symbol, "scan");
    assert_string_equal(scan->dso->path, "/opt/bench/sorter");
    assert_near(lnt_function_tally(scan, 0).count, 507 * 250000.0, 0);
    assert_near(lnt_function_tally(scan, 0).variance, 507 * 250000.0 * 250000.0, 0);
    const LntInstruction *last = &g_array_index(scan->code, LntInstruction, scan->code->len - 1);
    assert_int_equal(last->address, 0x1272);
    assert_string_equal(last->text, "ret");
    LntTally hits = {0};
    for (guint i = 0; i < scan->hits->len; i++)
        lnt_tally_add(&hits, g_array_index(scan->hits, LntHit, i).tally);
    assert_near(hits.samples, 507, 0);
}

static void test_version_1_is_read_and_stored_again(G_GNUC_UNUSED void **state)
{
    g_autoptr(LntProfile) profile = lnt_profile_read(VERSION_1, NULL);
    check_sorter(profile);
    g_autoptr(GBytes) packed = lnt_profile_pack(profile);
    g_autoptr(LntProfile) copy = lnt_profile_from_bytes(packed, "copy", NULL);
    check_sorter(copy);
}

static void test_a_file_that_is_cut_short_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const paths[] = {VERSION_1, "profile/fuzz/lntprof/file"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GBytes) whole = load(paths[i]);
        for (gsize size = 0; size <= g_bytes_get_size(whole); size++) {
            g_autoptr(GBytes) start = g_bytes_new_from_bytes(whole, 0, size);
            g_autoptr(GError) error = NULL;
            g_autoptr(LntProfile) profile = lnt_profile_from_bytes(start, "start", &error);
            assert_int_equal(error != NULL, size < g_bytes_get_size(whole));
            assert_int_equal(profile == NULL, error != NULL);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_version_1_is_read_and_stored_again),
        cmocka_unit_test(test_a_file_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
