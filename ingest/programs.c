#include "ingest/programs.h"

#include <string.h>

#include "model/builder.h"

typedef struct Claim Claim;

/* A plain name, and what is known of the programs that have a test of that name. */
typedef struct {
    const char *family; /* of the first interpreter that had it; else NULL */
    bool has_owner;     /* the store knows a program that has it */
    bool is_divided;    /* the store has it for another program too, as PROGRAM::NAME */
    bool is_taken;      /* one of the rivals in these files has been given it */
    Claim *latest;      /* the claim that was met last, and its run */
    const LntRun *latest_run;
} Name;

/* One program's test. */
struct Claim {
    const LntOwner *owner; /* NULL for a test whose file names no program */
    const char *long_name, *plain_name;
    Name *name;
    bool owns_plain, owns_long; /* the store has it under that name */
    bool has_rival;             /* another program has a test of this name at the same time */
    guint n_runs;
};

typedef struct {
    LntHistory *history;
    Claim *claims;     /* by test id */
    GHashTable *names; /* plain name -> Name */
} Naming;

static void list_claims(const Naming *naming)
{
    LNT_FOR_EACH (const LntOwner, owner, naming->history->owners) {
        Claim *claim = &naming->claims[owner->test];
        claim->owner = owner;
        claim->long_name = lnt_catalog_test(naming->history->catalog, owner->test);
        claim->plain_name =
            claim->long_name + strlen(owner->program) + strlen(LNT_PROGRAM_SEPARATOR);
        claim->name = g_hash_table_lookup(naming->names, claim->plain_name);
        if (!claim->name) {
            claim->name = g_memdup2(&(Name){.family = owner->family}, sizeof(Name));
            g_hash_table_insert(naming->names, (char *)claim->plain_name, claim->name);
        }
    }
}

/* Another interpreter always has names of its own, so it does not divide a name. */
static void note_stored_rival(const Naming *naming, const char *test, const LntOwner *owner)
{
    g_autofree char *prefix = g_strconcat(owner->program, LNT_PROGRAM_SEPARATOR, NULL);
    Name *name = g_str_has_prefix(test, prefix) && !g_hash_table_contains(naming->names, test)
                     ? g_hash_table_lookup(naming->names, test + strlen(prefix))
                     : NULL;
    if (name && name->family == owner->family)
        name->is_divided = true;
}

static void note_stored_owner(const Naming *naming, const char *test, const LntOwner *owner)
{
    Name *name = g_hash_table_lookup(naming->names, test);
    if (!name)
        return;
    name->has_owner = true;
    name->family = owner->family;
    g_autofree char *long_name = g_strconcat(owner->program, LNT_PROGRAM_SEPARATOR, test, NULL);
    LntId id = lnt_catalog_find_test(naming->history->catalog, long_name);
    if (id != LNT_NO_ID)
        naming->claims[id].owns_plain = true;
}

/* Finds the tests whose plain name the stored run of the same revision has from another program. */
static bool find_stored_rivals(const Naming *naming, const LntRun *run, const LntHistory *stored,
                               GError **error)
{
    LntPosition position = run->naming == LNT_NAMED_BY_INPUT
                               ? lnt_history_resolve(stored, run->revision, NULL)
                               : LNT_NO_POSITION;
    g_autoptr(LntResults) held = NULL; /* few imports have to load it */
    LNT_FOR_EACH (const LntBatch, batch, run->batches) {
        for (size_t i = 0; position != LNT_NO_POSITION && i < batch->results->n_outcomes; i++) {
            Claim *claim = &naming->claims[batch->results->outcomes[i].test];
            if (!claim->owner || !claim->name->has_owner || claim->owns_plain || claim->owns_long)
                continue;
            held = held ? held : lnt_history_load(stored, position, error);
            if (!held)
                return false;
            LntId test = lnt_catalog_find_test(stored->catalog, claim->plain_name);
            claim->has_rival |= lnt_results_outcome(held, test) != NULL;
        }
    }
    return true;
}

const LntHistory *lnt_programs_stored(LntIngestCall *call, const char *machine)
{
    const LntIngestOptions *options = call->options;
    if (options->stored && !g_hash_table_contains(call->stored, machine)) {
        LntHistory *stored = options->stored(options->stored_data, machine);
        stored = stored ? stored : lnt_history_new(machine);
        g_hash_table_insert(call->stored, stored->machine, stored);
    }
    return g_hash_table_lookup(call->stored, machine);
}

static bool consult_store(const Naming *naming, LntIngestCall *call, GError **error)
{
    const LntHistory *stored = lnt_programs_stored(call, naming->history->machine);
    if (!stored)
        return true;
    LNT_FOR_EACH (const LntOwner, owner, stored->owners)
        note_stored_owner(naming, lnt_catalog_test(stored->catalog, owner->test), owner);
    LNT_FOR_EACH (const LntOwner, owner, stored->owners)
        note_stored_rival(naming, lnt_catalog_test(stored->catalog, owner->test), owner);
    LNT_FOR_EACH (const LntOwner, owner, naming->history->owners) {
        Claim *claim = &naming->claims[owner->test];
        claim->owns_long = lnt_catalog_find_test(stored->catalog, claim->long_name) != LNT_NO_ID &&
                           !g_hash_table_contains(naming->names, claim->long_name);
    }
    LNT_FOR_EACH_POINTER (const LntRun, run, naming->history->runs) {
        if (call->options->joins_stored_runs && !find_stored_rivals(naming, run, stored, error))
            return false;
    }
    return true;
}

/* Whether two runs may be parts of one, as when each program of a suite writes a file that names no
 * revision. */
static bool may_be_one_run(const LntRun *a, const LntRun *b)
{
    gint64 first = lnt_run_time(a), second = lnt_run_time(b);
    return a->naming != LNT_NAMED_BY_INPUT && b->naming != LNT_NAMED_BY_INPUT &&
           (first == LNT_NO_TIME || second == LNT_NO_TIME || second - first < G_TIME_SPAN_HOUR);
}

/* A program that follows another is the same one, renamed or upgraded. The two are rivals if they
 * are in one run, or take turns. */
static void meet(Claim *claim, const LntRun *run)
{
    Claim *other = claim->name->latest;
    const LntRun *other_run = claim->name->latest_run;
    if (other && other != claim &&
        (run == other_run || claim->n_runs > 0 ||
         (other->n_runs == 1 && may_be_one_run(other_run, run))))
        claim->has_rival = other->has_rival = true;
    claim->n_runs += other != claim || run != other_run;
    claim->name->latest = claim;
    claim->name->latest_run = run;
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(lnt_run_time(*(LntRun *const *)a), lnt_run_time(*(LntRun *const *)b));
}

static void find_rivals(const Naming *naming)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_extend(runs, naming->history->runs, NULL, NULL);
    g_ptr_array_sort(runs, compare_times);
    LNT_FOR_EACH_POINTER (const LntRun, run, runs) {
        LNT_FOR_EACH (const LntBatch, batch, run->batches) {
            for (size_t i = 0; i < batch->results->n_outcomes; i++) {
                Claim *claim = &naming->claims[batch->results->outcomes[i].test];
                if (claim->owner)
                    meet(claim, run);
            }
        }
    }
}

/* Of several rivals, the plain name goes to the one that has it in the store, else to the first. */
static bool gets_plain_name(const Claim *claim)
{
    Name *name = claim->name;
    if (claim->owns_long || (!claim->owns_plain && claim->owner->family != name->family))
        return false;
    if (!claim->has_rival && !name->is_divided)
        return true;
    if ((name->has_owner && !claim->owns_plain) || (claim->has_rival && name->is_taken))
        return false;
    name->is_taken |= claim->has_rival;
    return true;
}

/* `renamed` keeps the new table for each old one, so that batches go on sharing them. */
static void rename_versions(LntFacts *facts, GHashTable *renames, GHashTable *renamed)
{
    GHashTable *table = g_hash_table_lookup(renamed, facts->versions);
    if (!table) {
        GHashTableIter iterator;
        gpointer test = NULL, version = NULL;
        g_hash_table_iter_init(&iterator, facts->versions);
        while (g_hash_table_iter_next(&iterator, &test, &version)) {
            const char *name = g_hash_table_lookup(renames, test);
            lnt_facts_set(&table, name ? name : test, version);
        }
        g_hash_table_insert(renamed, g_hash_table_ref(facts->versions), table);
    }
    g_hash_table_unref(facts->versions);
    facts->versions = g_hash_table_ref(table);
}

static bool rename_tests(LntHistory *history, GHashTable *renames, GError **error)
{
    g_autoptr(LntCatalog) catalog = lnt_catalog_new();
    g_autoptr(LntIdMap) map = lnt_catalog_merge(catalog, history->catalog, renames, error);
    if (!map)
        return false;
    g_clear_pointer(&map->successors, g_free); /* no test gives way to another here */
    g_autoptr(GHashTable) versions = g_hash_table_new_full(
        NULL, NULL, (GDestroyNotify)g_hash_table_unref, (GDestroyNotify)g_hash_table_unref);
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
        LNT_FOR_EACH (LntBatch, batch, run->batches) {
            g_autoptr(LntResults) results = batch->results;
            batch->results = lnt_results_renumber(results, map);
            if (batch->facts.versions)
                rename_versions(&batch->facts, renames, versions);
        }
    }
    LNT_FOR_EACH (LntOwner, owner, history->owners)
        owner->test = map->tests[owner->test];
    lnt_catalog_free(history->catalog);
    history->catalog = g_steal_pointer(&catalog);
    return true;
}

bool lnt_programs_name_tests(LntHistory *history, LntIngestCall *call, GError **error)
{
    if (history->owners->len == 0)
        return true;
    g_autofree Claim *claims = g_new0(Claim, lnt_catalog_n_tests(history->catalog));
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const Naming naming = {history, claims, names};
    list_claims(&naming);
    if (!consult_store(&naming, call, error))
        return false;
    find_rivals(&naming);
    g_autoptr(GHashTable) renames = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH (const LntOwner, owner, history->owners) {
        const Claim *claim = &claims[owner->test];
        if (gets_plain_name(claim))
            g_hash_table_insert(renames, (char *)claim->long_name, (char *)claim->plain_name);
    }
    return rename_tests(history, renames, error);
}
