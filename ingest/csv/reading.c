#include "ingest/csv/reading.h"

#include "ingest/csv/advice.h"

const LntReader *lnt_chosen_reader(LntInput *input)
{
    if (!input->call->options->columns || input->tree)
        return NULL;
    g_auto(LntColumnChoice) choice = lnt_choice_parse(input);
    g_auto(GStrv) header = NULL;
    g_autoptr(GPtrArray) rows =
        input->error ? NULL : lnt_csv_head(input->bytes->str, lnt_choice_fits, &choice, &header);
    if (!rows)
        return NULL;
    int test = lnt_header_find(header, LNT_TEST_NAMES);
    bool has_value = lnt_choice_has(&choice, "value") || lnt_header_find(header, "value") >= 0;
    bool has_metric =
        lnt_choice_has(&choice, "metric") || lnt_header_find(header, LNT_METRIC_NAMES) >= 0;
    bool is_long = lnt_choice_has(&choice, "test") || (has_value && has_metric) ||
                   !lnt_cell_is_value(lnt_preview_first(rows, test));
    return is_long ? &lnt_reader_csv : &lnt_reader_wide;
}

bool lnt_chosen_read(LntInput *input, const LntColumnChoice *choice, LntCsvHandlers handlers,
                     gpointer data)
{
    if (choice->terms->len == 0)
        return !input->error && lnt_csv_read(input, &handlers, data);
    g_autofree char *why = lnt_chosen_reader(input) ? NULL : lnt_explain_table(input);
    if (why)
        return lnt_input_fail(input, "%s", why);
    handlers.is_header = lnt_choice_fits;
    handlers.header_wanted = "the columns that --columns names";
    return !input->error && lnt_csv_read_with(input, &handlers, choice, data);
}
