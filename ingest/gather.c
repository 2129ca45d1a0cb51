#include "ingest/gather.h"

#include "model/text.h"

typedef struct {
    char *name;
    guint number;
    LntInput *input; /* stands for all of the files, and outlives them */
    LntSubmission *submission;
    GHashTable *parts;
    gint64 time;
} Run;

static void free_run(gpointer data)
{
    Run *run = data;
    lnt_submission_free(run->submission);
    lnt_input_free(run->input);
    g_hash_table_unref(run->parts);
    g_free(run->name);
    g_free(run);
}

static Run *find_run(const LntInput *file, const char *name)
{
    LntIngestCall *call = file->call;
    if (!call->gathered)
        call->gathered = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_run);
    Run *run = g_hash_table_lookup(call->gathered, name);
    if (run)
        return run;
    run = g_new(Run, 1);
    *run = (Run){.name = g_strdup(name),
                 .number = g_hash_table_size(call->gathered),
                 .parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 .time = LNT_NO_TIME};
    run->input = lnt_input_new_empty(call, run->name);
    run->input->format = file->format;
    run->submission = lnt_submission_new(run->input, NULL, NULL);
    g_hash_table_insert(call->gathered, run->name, run);
    return run;
}

void lnt_gather(LntInput *input, LntPiece piece)
{
    if (input->error)
        return;
    Run *run = find_run(input, piece.run);
    if (run->submission && g_hash_table_add(run->parts, g_strdup(piece.part))) {
        run->input->has_results = false;
        piece.add(run->submission, piece.data);
        if (piece.time != LNT_NO_TIME && (run->time == LNT_NO_TIME || piece.time > run->time))
            run->time = piece.time;
    }
    input->has_results = run->input->has_results;
    input->error = g_steal_pointer(&run->input->error);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Run *)a)->number, ((const Run *)b)->number);
}

bool lnt_gather_finish(LntIngestCall *call, GError **error)
{
    g_autoptr(GList) runs =
        call->gathered ? g_list_sort(g_hash_table_get_values(call->gathered), compare_numbers)
                       : NULL;
    for (const GList *each = runs; each; each = each->next) {
        const Run *run = each->data;
        lnt_submission_finish(run->submission, NULL, run->time);
        if (run->input->error)
            return lnt_fail(error, "cannot read '%s': %s", run->name, run->input->error->message);
    }
    return true;
}
