#include "digest/mailed.h"

#include <string.h>

/* Late samples can raise a finding this many runs before the start that was mailed. */
enum { MOVE_RUNS = 3 };

typedef struct {
    LntPosition since, raised;
    bool taken; /* a finding is paired with it */
} Record;

struct LntMailedIndex {
    GHashTable *records; /* topic -> GArray of Record; a paired one has its finding's start */
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* What a record and its finding have in common, wherever the finding has moved. */
static char *topic_of(const char *verdict, const char *test, const char *metric)
{
    return g_strdup_printf("%s %zu %s%s", verdict, strlen(test), test, metric);
}

/* A change of status is the test's, whichever of its series is shown with it. */
static const char *metric_of(const LntEntry *entry)
{
    return lnt_verdict_is_of_values(entry->finding.verdict) ? or_empty(entry->metric) : "";
}

static LntPosition start_of(const LntEntry *entry)
{
    return MIN(entry->finding.since, entry->finding.raised);
}

static GArray *records_of(const LntMailedIndex *index, const LntEntry *entry)
{
    g_autofree char *topic =
        topic_of(lnt_verdict_name(entry->finding.verdict), entry->test, metric_of(entry));
    return g_hash_table_lookup(index->records, topic);
}

static void add_record(LntMailedIndex *index, const LntHistory *history, const LntMailed *mailed)
{
    LntPosition since = lnt_history_find(history, mailed->since);
    LntPosition raised = lnt_history_find(history, mailed->revision);
    Record record = {MIN(since, raised), raised == LNT_NO_POSITION ? since : raised, false};
    if (record.since == LNT_NO_POSITION) /* its runs are dropped, and what they raised is void */
        return;
    const char *test = lnt_triage_current_name(history, mailed->test);
    g_autofree char *topic = topic_of(mailed->verdict, test, mailed->metric);
    GArray *records = g_hash_table_lookup(index->records, topic);
    if (!records) {
        records = g_array_new(FALSE, FALSE, sizeof(Record));
        g_hash_table_insert(index->records, g_steal_pointer(&topic), records);
    }
    g_array_append_val(records, record);
}

/* Whether the entry is paired. */
static bool pair_in_place(GArray *records, const LntEntry *entry)
{
    bool paired = false;
    for (guint i = 0; i < records->len; i++) {
        Record *record = &g_array_index(records, Record, i);
        if (record->since == start_of(entry))
            paired = record->taken = true;
    }
    return paired;
}

static void pair_moved(GArray *records, const LntEntry *entry)
{
    for (guint i = 0; i < records->len; i++) {
        Record *record = &g_array_index(records, Record, i);
        if (!record->taken && start_of(entry) <= record->raised &&
            entry->finding.raised + MOVE_RUNS >= record->since) {
            *record = (Record){start_of(entry), entry->finding.raised, true};
            return;
        }
    }
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    LntPosition left = start_of(*(const LntEntry *const *)a);
    LntPosition right = start_of(*(const LntEntry *const *)b);
    return (left > right) - (left < right);
}

static void pair(LntMailedIndex *index, const LntSection *section)
{
    const GArray *lists[] = {section->past, section->open, section->entries, section->triaged};
    g_autoptr(GPtrArray) unpaired = g_ptr_array_new();
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            LntEntry *entry = &g_array_index(lists[list], LntEntry, i);
            GArray *records = records_of(index, entry);
            if (records && !pair_in_place(records, entry))
                g_ptr_array_add(unpaired, entry);
        }
    }
    g_ptr_array_sort(unpaired, compare_starts);
    for (guint i = 0; i < unpaired->len; i++) {
        /* A finding can be in two of the lists, and takes one record. */
        GArray *records = records_of(index, unpaired->pdata[i]);
        if (!pair_in_place(records, unpaired->pdata[i]))
            pair_moved(records, unpaired->pdata[i]);
    }
}

LntMailedIndex *lnt_mailed_index_new(const LntSection *section, const GArray *mailed)
{
    LntMailedIndex *index = g_new(LntMailedIndex, 1);
    index->records =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < mailed->len; i++) {
        const LntMailed *record = &g_array_index(mailed, LntMailed, i);
        if (g_str_equal(record->machine, section->history->machine))
            add_record(index, section->history, record);
    }
    pair(index, section);
    return index;
}

void lnt_mailed_index_free(LntMailedIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->records);
    g_free(index);
}

bool lnt_mailed_index_has(const LntMailedIndex *index, const LntEntry *entry)
{
    const GArray *records = records_of(index, entry);
    for (guint i = 0; records && i < records->len; i++) {
        if (g_array_index(records, Record, i).since == start_of(entry))
            return true;
    }
    return false;
}

void lnt_mailed_add(LntDeliveries *deliveries, const char *machine, const LntEntry *entry)
{
    LntMailed mailed = {
        .machine = machine,
        .test = entry->test,
        .metric = metric_of(entry),
        .verdict = lnt_verdict_name(entry->finding.verdict),
        .last_good = or_empty(entry->last_good),
        .since = or_empty(entry->since),
        .revision = entry->revision,
    };
    g_array_append_val(deliveries->mailed, mailed);
}
