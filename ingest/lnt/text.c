/* The input of `lnt importreport`: lines of TEST.METRIC VALUE. */
#include <string.h>

#include "ingest/lines.h"
#include "ingest/lnt/run.h"
#include "ingest/readers.h"
#include "ingest/words.h"

typedef struct {
    LntReading *reading;
    LntSuiteRun *run;
} Text;

static void read_line(char *line, gpointer data)
{
    const Text *text = data;
    g_autoptr(GPtrArray) words = lnt_line_words(line);
    if (words->len == 0)
        return;
    const char *metric =
        words->len == 2 ? lnt_cut_suffix(words->pdata[0], LNT_DEFAULT_SUITE) : NULL;
    if (!metric) {
        lnt_reading_fail(text->reading, "the line is not of the form TEST.METRIC VALUE");
        return;
    }
    const char *test = words->pdata[0], *value = words->pdata[1];
    double number = 0;
    if (lnt_schema_field(NULL, metric).type == LNT_FIELD_REAL &&
        !lnt_parse_number(value, &number) && !lnt_word_rank(value, "nan"))
        lnt_reading_fail(text->reading, "%s '%s' of test '%s' is not a number", metric, value,
                         test);
    lnt_record_append(lnt_suite_run_record(text->run, test), metric, json_object_new_string(value));
}

static bool recognises(const LntReading *reading)
{
    static LntPattern first_line = {
        "^\\S+\\.(?:(?:hash|profile)\\s+\\S+|[A-Za-z_]\\w*\\s+[-+]?[\\d.]+(?:[eE][-+]?\\d+)?)\\s*$",
        NULL};
    const char *head = lnt_reading_head(reading);
    head += strspn(head, " \t\r\n");
    g_autofree char *line = g_strndup(head, strcspn(head, "\r\n"));
    return lnt_pattern_test(&first_line, line);
}

static void read_file(LntReading *reading)
{
    g_auto(LntSuiteRun) run = lnt_suite_run_new();
    if (!lnt_lines_read(reading, read_line, &(Text){reading, &run}))
        return;
    g_autoptr(json_object) tests = json_object_new_array();
    for (guint i = 0; i < run.records->len; i++)
        json_object_array_add(tests,
                              json_object_get(g_array_index(run.records, LntRecord, i).metrics));
    run.schema = lnt_schema_choose(reading->call, NULL, tests);
    lnt_suite_run_submit(reading, &run);
}

const LntReader lnt_reader_lnt_text = {"lnt-text", LNT_FORM_TEXT, recognises, read_file};
