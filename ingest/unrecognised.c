#include "ingest/unrecognised.h"

#include "ingest/csv/advice.h"
#include "ingest/readers.h"

const char *lnt_explain_unrecognised(LntInput *input)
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
    lnt_text_replace(&input->explanation, lnt_explain_table(input));
    if (input->explanation)
        return input->explanation;
    return "it is of no known format" LNT_HINT "a CSV file needs a header with 'test' and 'value', "
           "or with 'revision' or 'date' and a column for each test";
}
