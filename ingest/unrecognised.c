#include "ingest/unrecognised.h"

#include "ingest/readers.h"

static bool lacks_value(const LntHeaderCandidate *candidate)
{
    return g_strv_length(candidate->cells) > 1 &&
           lnt_header_find(candidate->cells, LNT_TEST_NAMES) >= 0;
}

static bool lacks_test(const LntHeaderCandidate *candidate)
{
    return g_strv_length(candidate->cells) > 1 && lnt_header_find(candidate->cells, "value") >= 0;
}

const char *lnt_explain_unrecognised(const LntInput *input)
{
    const GString *head = input->bytes;
    if (input->call->options->from)
        return "it is not in the format that --from names";
    if (input->tree)
        return strchr("{[", head->str[strspn(head->str, LNT_SPACES)])
                   ? "it is JSON, but of no known format"
                   : "it is a plist, but not an LNT report";
    if (strspn(head->str, LNT_SPACES) == head->len)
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
    if (lnt_csv_has_header(head->str, lacks_value))
        return "the table has no column 'value'" LNT_HINT
               "give that name to the column of measurements";
    if (lnt_csv_has_header(head->str, lacks_test))
        return "the table has no column 'test'" LNT_HINT
               "give that name to the column of test names";

    return "it is of no known format" LNT_HINT "a CSV file needs a header with 'test' and 'value', "
           "or with 'revision' or 'date' and a column for each test";
}
