/* The culprits and causes of findings. */
#include "store/machine.h"

void lnt_explanations_read(LntStore *store, const LntMachine *machine, GPtrArray *explanations)
{
    if (!lnt_store_has_table(store, "explanations"))
        return;
    const char *causes[LNT_CAUSES];
    for (LntCause cause = 0; cause < LNT_CAUSES; cause++)
        causes[cause] = lnt_cause_name(cause);
    /* No count of these rows is stored, so only the structure of the table shows a lost one. */
    lnt_sql_verify_pages(store, "explanations");
    g_auto(LntQuery) rows = lnt_sql_rows(store, "explanations", "WHERE machine = ?",
                                         LNT_VALUES(lnt_sql_int(machine->id)));
    while (lnt_query_next(&rows)) {
        const LntSqlRow *row = &rows.row;
        LntExplanation *one = lnt_explanation_new(
            row->explanation.test.text, row->explanation.metric.text, row->explanation.since.text);
        one->culprit = g_strdup(row->explanation.culprit.text);
        one->author = g_strdup(row->explanation.author.text);
        one->subject = g_strdup(row->explanation.subject.text);
        one->is_searched = row->explanation.searched.integer;
        one->cause = lnt_value_choice(row->explanation.cause, causes, LNT_CAUSES);
        one->files = g_strdup(row->explanation.files.text);
        one->failure = g_strdup(row->explanation.failure.text);
        one->function = g_strdup(row->explanation.function.text);
        one->file = g_strdup(row->explanation.file.text);
        one->line = (guint)row->explanation.line.integer;
        g_ptr_array_add(explanations, one);
    }
}

static void write_explanation(LntStore *store, const LntMachine *machine, const LntExplanation *one)
{
    lnt_store_need_table(store, "explanations");
    lnt_sql_replace(store, "explanations",
                    LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(one->since),
                               lnt_sql_text(one->test), lnt_sql_text(one->metric),
                               lnt_sql_text(one->culprit), lnt_sql_text(one->author),
                               lnt_sql_text(one->subject), lnt_sql_int(one->is_searched),
                               lnt_sql_text(lnt_cause_name(one->cause)), lnt_sql_text(one->files),
                               lnt_sql_text(one->failure), lnt_sql_text(one->function),
                               lnt_sql_text(one->file), lnt_sql_int(one->line)));
}

void lnt_explanations_merge(LntStore *store, const LntMachine *machine, const LntExplanation *one)
{
    lnt_store_need_table(store, "explanations");
    if (!lnt_sql_number(store,
                        "SELECT 1 FROM explanations WHERE machine = ? AND since = ? AND test = ?"
                        " AND metric = ? AND searched >= ?",
                        LNT_VALUES(lnt_sql_int(machine->id), lnt_sql_text(one->since),
                                   lnt_sql_text(one->test), lnt_sql_text(one->metric),
                                   lnt_sql_int(one->is_searched))))
        write_explanation(store, machine, one);
}

bool lnt_store_save_explanation(LntStore *store, const char *machine,
                                const LntExplanation *explanation, GError **error)
{
    lnt_store_begin_write(store);
    LntMachine stored = lnt_machine_find_or_add(store, machine);
    write_explanation(store, &stored, explanation);
    return lnt_store_end(store, error);
}
