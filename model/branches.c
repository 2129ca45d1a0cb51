#include "model/branches.h"

#include <string.h>

#include "model/ancestry.h"

/* "main", "master" and "trunk" are one branch under this name, since projects rename it. */
#define DEFAULT_BRANCH "main"

/* The interned name, folded and without git's prefixes; or NULL if it names no branch. */
static const char *plain_name(const char *written)
{
    static const char *const prefixes[] = {"refs/heads/", "refs/remotes/", "origin/"};
    static const char *const none[] = {"", "head", "(detached head)", "(unknown)", "unknown", NULL};
    if (!written)
        return NULL;
    g_autofree char *folded = lnt_name_fold(written);
    const char *name = folded;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        name += g_str_has_prefix(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
    if (g_strv_contains(none, name))
        return NULL;
    bool is_default = g_str_equal(name, "master") || g_str_equal(name, "trunk");
    return g_intern_string(is_default ? DEFAULT_BRANCH : name);
}

bool lnt_branch_is_default(const char *name)
{
    return !plain_name(name) || g_str_equal(plain_name(name), DEFAULT_BRANCH);
}

/* The branch of a run, or NULL. A commit that was also measured on `preferred` is of that. */
static const char *branch_of(const LntRun *run, const char *preferred)
{
    const char *branch = NULL;
    LNT_FOR_EACH (const LntBatch, batch, run->batches) {
        const char *name = plain_name(lnt_facts_get(batch->facts.setup, LNT_SETUP_BRANCH));
        branch = !branch || name == preferred ? name : branch;
    }
    return branch;
}

/* Returns NULL if no run names a branch. */
static const char *find_main_branch(const LntHistory *history, const char *wanted)
{
    const char *preferred = wanted ? wanted : g_intern_static_string(DEFAULT_BRANCH),
               *busiest = NULL;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL); /* since the last preferred run */
    guint n_preferred = 0, most = 0;
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
        const char *branch = run->dropped ? NULL : branch_of(run, preferred);
        if (branch == preferred) {
            n_preferred++;
            most = 0;
            g_hash_table_remove_all(counts);
        } else if (branch) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, branch)) + 1;
            g_hash_table_insert(counts, (gpointer)branch, GUINT_TO_POINTER(count));
            busiest = count > most ? branch : busiest;
            most = MAX(most, count);
        }
    }
    if (n_preferred == 0)
        return wanted && busiest ? find_main_branch(history, NULL) : busiest;
    return !wanted && lnt_has_left_trunk(most, n_preferred) ? busiest : preferred;
}

void lnt_history_follow_branches(LntHistory *history, const char *wanted)
{
    const char *main_branch = find_main_branch(history, plain_name(wanted));
    if (!main_branch)
        return;
    g_autoptr(GHashTable) tips = g_hash_table_new(NULL, NULL);
    LntRun *main_tip = NULL;
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        const char *branch = branch_of(run, main_branch);
        if (run->place != LNT_ON_MAIN_LINE)
            continue;
        if (!branch || branch == main_branch) {
            main_tip = run;
            continue;
        }
        LntRun *tip = g_hash_table_lookup(tips, branch);
        run->place = LNT_ON_BRANCH;
        run->previous = tip ? tip : main_tip;
        g_hash_table_insert(tips, (gpointer)branch, run);
    }
}
