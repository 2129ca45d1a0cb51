#include "ingest/foreign.h"

#include <string.h>

#include "ingest/csv/runs.h"
#include "ingest/words.h"

#define SPACES " \t\r\n"

static bool lacks_value(const LntCandidate *candidate)
{
    return g_strv_length(candidate->cells) > 1 &&
           lnt_header_find(candidate->cells, LNT_TEST_NAMES) >= 0;
}

static bool lacks_test(const LntCandidate *candidate)
{
    return g_strv_length(candidate->cells) > 1 && lnt_header_find(candidate->cells, "value") >= 0;
}

const char *lnt_foreign_explain(const LntReading *reading)
{
    const GString *head = lnt_input_bytes(reading->input);
    if (reading->call->options->from)
        return "it is not in the format that --from names";
    if (reading->tree)
        return strchr("{[", head->str[strspn(head->str, SPACES)])
                   ? "it is JSON, but of no known format"
                   : "it is a plist, but not an LNT report";
    if (strspn(head->str, SPACES) == head->len)
        return "it is empty";
    if (g_str_has_prefix(head->str, "\xFF\xFE") || g_str_has_prefix(head->str, "\xFE\xFF"))
        return "it is UTF-16 text" LNT_HINT "save it as UTF-8";
    if (g_str_has_prefix(head->str, "PK\3\4"))
        return "it is a workbook or a zip archive" LNT_HINT "save it as CSV, or unpack it";
    if (g_str_has_prefix(head->str, "PERFILE2") || head->str[0] == '\2' ||
        g_str_has_prefix(head->str, "\x78\x9C"))
        return "it looks like a profile, not like results" LNT_HINT
               "'lnt-analyze profile diff' compares profiles";
    if (strstr(head->str, "\n{"))
        return "it seems to hold JSON, but other text comes before it" LNT_HINT "remove that text";
    if (strstr(head->str, "\nBenchmark  ") && strstr(head->str, " Iterations"))
        return "it is Google Benchmark's table for the console, whose figures are rounded" LNT_HINT
               "run it with --benchmark_out=FILE --benchmark_repetitions=10, and give that file";
    if (strstr(head->str, "CREATE TABLE"))
        return "it looks like an SQL dump" LNT_HINT
               "load it with 'sqlite3 lnt.db < FILE', and give lnt.db";
    if (lnt_table_has_header(reading, lacks_value))
        return "the table has no column 'value'" LNT_HINT
               "give that name to the column of measurements";
    if (lnt_table_has_header(reading, lacks_test))
        return "the table has no column 'test'" LNT_HINT
               "give that name to the column of test names";

    return "it is of no known format" LNT_HINT "a CSV file needs a header with 'test' and 'value', "
           "or with 'revision' or 'date' and a column for each test";
}

bool lnt_foreign_is_prose(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *extension = strrchr(name, '.');
    return g_ascii_strncasecmp(name, "README", strlen("README")) == 0 ||
           (extension && lnt_word_rank(extension, ".md .rst .html .py .sh"));
}
