/* What the commands do not show of the readers' results. */
#include "ingest/ingest.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"

static GPtrArray *read_text(const char *text, const char *machine, gint64 now, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    LntIngestOptions options = {.fallback_machine = machine, .now = now};
    return lnt_ingest_bytes(bytes, "output", &options, error);
}

static void test_a_profile_is_attached_as_it_is(void **state)
{
    (void)state;
    g_autoptr(GPtrArray) histories =
        read_text("a.score 1\na.profile AgAE\n", "m", LNT_NO_TIME, NULL);
    const LntRun *run = lnt_history_run(histories->pdata[0], 0);
    assert_int_equal(run->profiles->len, 1);
    const LntAttachment *profile = run->profiles->pdata[0];
    assert_string_equal(profile->test, "a");
    assert_int_equal(g_bytes_get_size(profile->bytes), 3);
    assert_memory_equal(g_bytes_get_data(profile->bytes, NULL), "\2\0\4", 3);
}

static void test_runs_without_a_revision_get_distinct_names(void **state)
{
    (void)state;
    const char *text = "note: a\nBenchmarkA 1 5 ns/op\nnote: b\nBenchmarkA 1 5 ns/op\n";
    g_autoptr(GPtrArray) histories = read_text(text, "m", G_USEC_PER_SEC, NULL);
    const LntRun *second = lnt_history_run(histories->pdata[0], 1);
    assert_string_equal(lnt_history_revision(histories->pdata[0], 0), "1970-01-01T00:00:01Z");
    assert_string_equal(second->revision, "1970-01-01T00:00:01Z#2");
    assert_int_equal(second->naming, LNT_NAMED_BY_ARRIVAL);
    assert_int_equal(lnt_run_time(second), G_USEC_PER_SEC);
}

static void test_a_file_needs_a_machine(void **state)
{
    (void)state;
    g_autoptr(GError) error = NULL;
    assert_null(read_text("test,value\na,1\n", NULL, LNT_NO_TIME, &error));
    assert_non_null(strstr(error->message, "--machine"));
}

static bool take_row(const char *const *cells, gpointer rows, GError **error)
{
    g_string_append_printf(rows, "%s|%s|%s;", cells[0], cells[1], cells[2]);
    return strcmp(cells[0], "bad") != 0 || lnt_fail(error, "no good");
}

static void test_a_plain_table_gives_the_wanted_columns(void **state)
{
    (void)state;
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(
        g_file_set_contents(path, "Known\n\nRevision;x;Test\n7;;'=a\n8;;bad\n9;;c\n", -1, NULL));
    const char *const columns[] = {"test", "revision", "metric", NULL};
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    assert_false(lnt_ingest_table(path, columns, 2, take_row, rows, &error));
    g_unlink(path);
    assert_string_equal(rows->str, "=a|7|;bad|8|;");
    assert_true(g_str_has_suffix(error->message, "line 5: no good"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_profile_is_attached_as_it_is),
        cmocka_unit_test(test_runs_without_a_revision_get_distinct_names),
        cmocka_unit_test(test_a_file_needs_a_machine),
        cmocka_unit_test(test_a_plain_table_gives_the_wanted_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
