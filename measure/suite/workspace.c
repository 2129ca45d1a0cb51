#include "measure/suite/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "measure/suite/survey.h"
#include "os/folder.h"
#include "os/git.h"

/* The checkouts that were used last are kept whatever their size: both sides of an experiment, and
 * the one that a bisection comes back to. */
enum { ALWAYS_KEPT = 3 };

enum { SAVE_INTERVAL = 5 * G_USEC_PER_SEC };

bool lnt_session_check(const LntSession *session, GError **error)
{
    const LntSettings *settings = session->engine->settings;
    if (settings->recipe.benchmarks->len == 0)
        return lnt_fail(
            error, "no benchmark is described" LNT_HINT
                   "write lnt-analyze.ini here, or beside the store, with 'command = ...' under "
                   "[build] and 'time = COMMAND' under [benchmark NAME]");
    LNT_FOR_EACH (const LntBenchmark, benchmark, settings->recipe.benchmarks) {
        g_auto(GStrv) words = lnt_benchmark_words(benchmark, error);
        if (!words)
            return false;
    }
    return settings->repository ||
           lnt_fail(error, "the configuration is not in a git repository" LNT_HINT
                           "name one with 'repository' under [general], or with --repo");
}

static bool take_lock(LntWorkspace *workspace, const char *top, GError **error)
{
    g_autofree char *path = g_build_filename(top, "lock", NULL);
    workspace->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    for (bool told = false; workspace->lock >= 0; told = true) {
        if (flock(workspace->lock, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            break;
        if (!told)
            workspace->engine->note("waiting for another command that measures in '%s'", top);
        g_usleep(G_USEC_PER_SEC / 10);
        if (!lnt_budget_check(workspace->budget, error))
            return false;
    }
    return lnt_fail(error, "cannot lock '%s': %s", path, g_strerror(errno));
}

/* Makes the folders, and hides them from git. */
static bool make_folders(LntWorkspace *workspace, const char *store_path, GError **error)
{
    g_autofree char *beside = g_path_get_dirname(store_path);
    g_autofree char *top = g_build_filename(beside, ".lnt-analyze", NULL);
    g_autofree char *ignore = g_build_filename(top, ".gitignore", NULL);
    /* Tools such as make cannot take a space in a path, and the name must not lead elsewhere. */
    g_autofree char *plain =
        g_strcanon(g_strndup(workspace->machine, 32), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autofree char *name =
        g_strdup_printf("%s-%04x", plain, g_str_hash(workspace->machine) & 0xffff);
    g_autofree char *own = g_build_filename(top, name, NULL);
    if (!lnt_folder_make(own, error) || !take_lock(workspace, top, error) ||
        (!g_file_test(ignore, G_FILE_TEST_EXISTS) &&
         !g_file_set_contents(ignore, "*\n", -1, error)))
        return false;
    workspace->folder = realpath(own, NULL);
    return workspace->folder || lnt_fail(error, "cannot find '%s': %s", own, g_strerror(errno));
}

static void forget_build(LntSite *site)
{
    g_clear_pointer(&site->digests, lnt_digests_free);
    g_clear_pointer(&site->tests, g_ptr_array_unref);
    g_hash_table_remove_all(site->footprints);
    site->has_news = false;
    lnt_checkout_unload(site->checkout);
}

static void free_site(gpointer data)
{
    LntSite *site = data;
    forget_build(site);
    g_hash_table_unref(site->footprints);
    lnt_checkout_free(site->checkout);
    g_free(site);
}

static GHashTable *table_of(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, free_key, free_value);
}

LntWorkspace *lnt_workspace_open(const LntSession *session, const char *machine, GError **error)
{
    g_autoptr(LntWorkspace) workspace = g_new(LntWorkspace, 1);
    *workspace = (LntWorkspace){.engine = session->engine,
                                .budget = session->budget,
                                .machine = machine,
                                .lock = -1,
                                .sites = table_of(g_free, free_site),
                                .commits = table_of(g_free, g_free),
                                .invocations = table_of(NULL, (GDestroyNotify)lnt_invocation_free),
                                .footprints = table_of(g_free, (GDestroyNotify)g_ptr_array_unref),
                                .by_hash = table_of(NULL, NULL),
                                .tests = table_of(NULL, (GDestroyNotify)lnt_suite_test_unref),
                                .saved_at = g_get_monotonic_time()};
    return lnt_session_check(session, error) &&
                   (workspace->repository =
                        lnt_git_top_folder(session->engine->settings->repository, error)) &&
                   make_folders(workspace, session->store_path, error)
               ? g_steal_pointer(&workspace)
               : NULL;
}

/* A footprint that is lost is only traced again, so a failure to write them is no error. */
static void save_footprints(G_GNUC_UNUSED gpointer commit, gpointer value,
                            G_GNUC_UNUSED gpointer data)
{
    LntSite *site = value;
    if (!site->has_news)
        return;
    /* Those of the invocations that nobody asked for this time are kept. */
    g_autoptr(GPtrArray) earlier = lnt_footprints_read(site->checkout), all = g_ptr_array_new();
    g_ptr_array_set_free_func(earlier, (GDestroyNotify)lnt_footprint_free);
    LNT_FOR_EACH_POINTER (LntFootprint, footprint, earlier) {
        if (!g_hash_table_contains(site->footprints, footprint->key))
            g_ptr_array_add(all, footprint);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, site->footprints);
    for (gpointer footprint; g_hash_table_iter_next(&iterator, NULL, &footprint);)
        g_ptr_array_add(all, footprint);
    site->has_news = !lnt_footprints_write(site->checkout, all, NULL);
}

void lnt_workspace_close(LntWorkspace *workspace)
{
    if (!workspace)
        return;
    g_hash_table_foreach(workspace->sites, save_footprints, NULL);
    if (workspace->kept)
        lnt_checkout_touch(workspace->kept->checkout);
    GHashTable *tables[] = {workspace->sites,   workspace->commits,    workspace->tests,
                            workspace->by_hash, workspace->footprints, workspace->invocations};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    if (workspace->lock >= 0)
        close(workspace->lock);
    g_free(workspace->repository);
    g_free(workspace->folder);
    g_free(workspace);
}

static void add_footprint(LntWorkspace *workspace, LntFootprint *footprint)
{
    GPtrArray *known = g_hash_table_lookup(workspace->footprints, footprint->key);
    if (!known) {
        known = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_footprint_free);
        g_hash_table_insert(workspace->footprints, g_strdup(footprint->key), known);
    }
    g_ptr_array_add(known, footprint);
    if (footprint->hash)
        g_hash_table_insert(workspace->by_hash, footprint->hash, footprint);
}

void lnt_workspace_learn(LntWorkspace *workspace, LntSite *site, LntFootprint *footprint)
{
    add_footprint(workspace, footprint);
    g_hash_table_replace(site->footprints, footprint->key, footprint);
    site->has_news = true;
    if (g_get_monotonic_time() - workspace->saved_at < SAVE_INTERVAL)
        return;
    g_hash_table_foreach(workspace->sites, save_footprints, NULL);
    workspace->saved_at = g_get_monotonic_time();
}

const LntFootprint *lnt_workspace_footprint(const LntWorkspace *workspace, const char *hash)
{
    return hash ? g_hash_table_lookup(workspace->by_hash, hash) : NULL;
}

/* git is not asked about these, so a build still serves if a shallow clone lacks its commit. */
static bool is_full_hash(const char *revision)
{
    const size_t sha1_digits = 40;
    return strlen(revision) >= sha1_digits && !revision[strspn(revision, G_CSET_DIGITS "abcdef")];
}

/* The site of a revision, which need not be built. The first call recalls its footprints. */
static LntSite *find_site(LntWorkspace *workspace, const char *revision, GError **error)
{
    bool is_tree = g_str_equal(revision, LNT_WORKING_TREE);
    char *commit = g_hash_table_lookup(workspace->commits, revision);
    if (!commit) {
        commit = is_tree || is_full_hash(revision)
                     ? g_strdup(revision)
                     : lnt_git_find_commit(workspace->repository, revision, error);
        if (!commit)
            return NULL;
        g_hash_table_insert(workspace->commits, g_strdup(revision), commit);
    }
    LntSite *site = g_hash_table_lookup(workspace->sites, commit);
    if (site)
        return site;
    const LntSettings *settings = workspace->engine->settings;
    site = g_new(LntSite, 1);
    *site = (LntSite){.checkout = lnt_checkout_new(
                          settings, lnt_recipe_configuration(&settings->recipe, workspace->machine),
                          workspace->folder, is_tree ? NULL : commit),
                      .footprints = table_of(NULL, NULL)};
    g_hash_table_insert(workspace->sites, g_strdup(commit), site);
    g_autoptr(GPtrArray) footprints = lnt_footprints_read(site->checkout);
    LNT_FOR_EACH_POINTER (LntFootprint, footprint, footprints)
        add_footprint(workspace, footprint);
    return site;
}

void lnt_workspace_recall(LntWorkspace *workspace, const char *revision)
{
    find_site(workspace, revision, NULL);
}

typedef struct {
    char *folder;
    gint64 used_at; /* 0 for one that was never finished */
    double bytes;
} Stored;

static void clear_stored(gpointer stored)
{
    g_free(((Stored *)stored)->folder);
}

static int last_used_first(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const Stored *)b)->used_at, ((const Stored *)a)->used_at);
}

static void forget_if_in(G_GNUC_UNUSED gpointer commit, gpointer site, gpointer folder)
{
    if (g_str_equal(((LntSite *)site)->checkout->folder, folder))
        forget_build(site);
}

/* Removes the checkouts that were used longest ago, until the rest fit. The machines share the room
 * equally. */
static bool make_room(LntWorkspace *workspace, GError **error)
{
    const LntRecipe *recipe = &workspace->engine->settings->recipe;
    g_autoptr(GPtrArray) names = lnt_folder_list(workspace->folder);
    g_autoptr(GArray) all = lnt_array_new_full(Stored, clear_stored);
    LNT_FOR_EACH_POINTER (const char, name, names) {
        Stored stored = {.folder = g_build_filename(workspace->folder, name, NULL)};
        lnt_checkout_inspect(stored.folder, &stored.used_at, &stored.bytes);
        g_array_append_val(all, stored);
    }
    g_array_sort(all, last_used_first);
    double room = recipe->kept_bytes / MAX(recipe->configurations->len, 1);
    for (guint i = 0; i < all->len; i++) {
        const Stored *stored = &g_array_index(all, Stored, i);
        room -= stored->bytes;
        bool is_kept =
            workspace->kept && g_str_equal(workspace->kept->checkout->folder, stored->folder);
        if (stored->used_at && (room >= 0 || i < ALWAYS_KEPT || is_kept))
            continue;
        g_hash_table_foreach(workspace->sites, forget_if_in, stored->folder);
        if (!lnt_checkout_remove(stored->folder, error))
            return false;
    }
    return true;
}

/* A build that failed earlier gets another try, since the cause may have been the machine's. The
 * working tree may have been edited since another command copied it, however lately that was. */
static bool is_usable(const LntWorkspace *workspace, const LntSite *site)
{
    const LntCheckout *checkout = site->checkout;
    if (!checkout->commit)
        return site->digests;
    return checkout->built_at >= workspace->budget->began ||
           (!checkout->failure && !workspace->wants_fresh_builds);
}

static bool build(LntWorkspace *workspace, LntSite *site, GError **error)
{
    LntCheckout *checkout = site->checkout;
    forget_build(site);
    if (checkout->settings->recipe.build_command)
        workspace->engine->note("%s: building %.*s", workspace->machine, checkout->commit ? 12 : 16,
                                checkout->commit ? checkout->commit : "the " LNT_WORKING_TREE);
    if (!lnt_checkout_build(checkout, workspace->repository, workspace->budget, error))
        return false;
    if (checkout->is_skipped)
        workspace->engine->note("%s: the build exited with 125, so this revision is skipped",
                                workspace->machine);
    else if (checkout->failure)
        workspace->engine->note("%s: the build failed; '%s/build.log' has its output",
                                workspace->machine, checkout->folder);
    lnt_checkout_touch(checkout);
    return make_room(workspace, error);
}

LntSite *lnt_workspace_site(LntWorkspace *workspace, const char *revision, GError **error)
{
    LntSite *site = find_site(workspace, revision, error);
    if (!site)
        return NULL;
    LntCheckout *checkout = site->checkout;
    bool is_built = checkout->files || lnt_checkout_load(checkout);
    if (!(is_built && is_usable(workspace, site)) && !build(workspace, site, error))
        return NULL;
    lnt_checkout_touch(checkout);
    site->digests = site->digests ? site->digests : lnt_digests_new(checkout);
    return site;
}
