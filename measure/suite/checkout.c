#include "measure/suite/checkout.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "model/text.h"
#include "os/clone.h"
#include "os/folder.h"
#include "os/git.h"

/* The time of the build, its size, its failure or "", and each path with whether it is a folder. */
#define RECORD_TYPE "(xdaya(ayb))"

enum { NAME_LENGTH = 16 };
enum { IS_FILE = 1, IS_FOLDER };

/* Large projects take hours to build, but a hang must not hold up every later night. */
static const double DEFAULT_BUILD_SECONDS = 6 * 3600;

GStrv lnt_benchmark_words(const LntBenchmark *benchmark, GError **error)
{
    g_autofree char *name = g_strdup_printf("the command of [benchmark %s]", benchmark->name);
    return lnt_command_split(benchmark->command, name, error);
}

LntInvocation *lnt_invocation_new(const LntBenchmark *benchmark, const char *file)
{
    LntInvocation *invocation = g_new(LntInvocation, 1);
    *invocation = (LntInvocation){.benchmark = benchmark,
                                  .file = g_strdup(file),
                                  .key = g_strjoin("\n", benchmark->name, file, NULL)};
    invocation->name = file ? invocation->file : benchmark->name;
    return invocation;
}

void lnt_invocation_free(LntInvocation *invocation)
{
    g_free(invocation->file);
    g_free(invocation->key);
    g_free(invocation);
}

LntCheckout *lnt_checkout_new(const LntSettings *settings, const LntConfiguration *configuration,
                              const char *parent, const char *commit)
{
    const char *command = settings->recipe.build_command;
    g_autofree char *environment = configuration && configuration->environment
                                       ? g_strjoinv("\n", configuration->environment)
                                       : NULL;
    g_autofree char *key =
        g_strjoin("\n", commit ? commit : "", command ? command : "", environment, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    name[NAME_LENGTH] = '\0';
    LntCheckout *checkout = g_new(LntCheckout, 1);
    *checkout = (LntCheckout){.settings = settings,
                              .configuration = configuration,
                              .commit = g_strdup(commit),
                              .folder = g_build_filename(parent, name, NULL)};
    checkout->name = strrchr(checkout->folder, '/') + 1;
    return checkout;
}

void lnt_checkout_unload(LntCheckout *checkout)
{
    g_clear_pointer(&checkout->files, g_hash_table_unref);
    g_clear_pointer(&checkout->failure, g_free);
    g_clear_pointer(&checkout->record, g_variant_unref);
    checkout->is_skipped = false;
}

void lnt_checkout_free(LntCheckout *checkout)
{
    lnt_checkout_unload(checkout);
    g_free(checkout->commit);
    g_free(checkout->folder);
    g_free(checkout);
}

static char *record_path(const char *folder)
{
    return g_build_filename(folder, "built", NULL);
}

bool lnt_checkout_inspect(const char *folder, gint64 *used_at, double *bytes)
{
    g_autofree char *path = record_path(folder);
    g_autoptr(GVariant) record = lnt_file_read_variant(path, RECORD_TYPE);
    struct stat status;
    if (!record || stat(path, &status) != 0)
        return false;
    *used_at = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    g_variant_get_child(record, 1, "d", bytes);
    return true;
}

/* The record goes first, so that a folder that is half removed is never taken for a build. */
bool lnt_checkout_remove(const char *folder, GError **error)
{
    g_autofree char *record = record_path(folder);
    unlink(record);
    return lnt_folder_remove(folder, error);
}

void lnt_checkout_touch(const LntCheckout *checkout)
{
    g_autofree char *path = record_path(checkout->folder);
    /* The file system's own clock is too coarse to order uses that follow each other closely. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    utimensat(AT_FDCWD, path, (struct timespec[]){now, now}, 0);
}

bool lnt_checkout_load(LntCheckout *checkout)
{
    g_autofree char *path = record_path(checkout->folder);
    lnt_checkout_unload(checkout);
    if (!(checkout->record = lnt_file_read_variant(path, RECORD_TYPE)))
        return false;
    g_autoptr(GVariantIter) files = NULL;
    const char *failure, *file;
    g_variant_get(checkout->record, "(xd^&aya(ayb))", &checkout->built_at, NULL, &failure, &files);
    checkout->failure = *failure ? g_strdup(failure) : NULL;
    checkout->files = g_hash_table_new(g_str_hash, g_str_equal);
    for (gboolean is_folder; g_variant_iter_next(files, "(^&ayb)", &file, &is_folder);)
        g_hash_table_insert(checkout->files, (char *)file,
                            GINT_TO_POINTER(is_folder ? IS_FOLDER : IS_FILE));
    return true;
}

typedef struct {
    GVariantBuilder *files;
    double bytes;
} Inventory;

static void take_inventory(const char *relative, const struct stat *status, gpointer data)
{
    const double block_bytes = 512;
    Inventory *inventory = data;
    inventory->bytes += (double)status->st_blocks * block_bytes;
    g_variant_builder_add(inventory->files, "(^ayb)", relative, S_ISDIR(status->st_mode));
}

static bool write_record(const LntCheckout *checkout, const char *failure, GError **error)
{
    g_autoptr(GVariantBuilder) files = g_variant_builder_new(G_VARIANT_TYPE("a(ayb)"));
    Inventory inventory = {files, 0};
    lnt_folder_walk(checkout->folder, take_inventory, &inventory);
    g_autofree char *path = record_path(checkout->folder);
    return lnt_file_write_variant(path,
                                  g_variant_new("(xd^aya(ayb))", g_get_real_time(), inventory.bytes,
                                                failure ? failure : "", files),
                                  error);
}

/* A variable that is not set stays as it is written, as $ORIGIN must for the linker. */
static gboolean expand_variable(const GMatchInfo *match, GString *text, gpointer environment)
{
    g_autofree char *whole = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    const char *value = g_environ_getenv(environment, name);
    g_string_append(text, value ? value : whole);
    return FALSE;
}

static GStrv environment_of(const LntCheckout *checkout, const LntPlaceholder *placeholders)
{
    GStrv environment =
        g_environ_setenv(lnt_git_plain_environment(), "PWD", placeholders[0].value, TRUE);
    char **setting = checkout->configuration ? checkout->configuration->environment : NULL;
    g_autoptr(GRegex) variable =
        setting ? g_regex_new("\\$(?|(\\w+)|\\{(\\w+)\\})", G_REGEX_RAW, 0, NULL) : NULL;
    for (; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_autofree char *expanded =
            g_regex_replace_eval(variable, parts[1], -1, 0, 0, expand_variable, environment, NULL);
        g_autofree char *value = lnt_command_fill_word(expanded, placeholders);
        environment = g_environ_setenv(environment, parts[0], value, TRUE);
    }
    return environment;
}

/* The values of the placeholders in a checkout. */
typedef struct {
    char *source, *build, *output, *file;
    LntPlaceholder list[5];
} Places;

static Places places_of(const LntCheckout *checkout, const char *file)
{
    Places places = {.source = g_build_filename(checkout->folder, "source", NULL),
                     .build = g_build_filename(checkout->folder, "build", NULL),
                     .output = g_build_filename(checkout->folder, "output", NULL),
                     /* A name that begins with a dash would be taken for an option. */
                     .file = file ? g_strconcat(*file == '-' ? "./" : "", file, NULL) : NULL};
    const LntPlaceholder list[] = {{"{source}", places.source},
                                   {"{build}", places.build},
                                   {"{output}", places.output},
                                   {file ? "{file}" : NULL, places.file},
                                   {0}};
    memcpy(places.list, list, sizeof list);
    return places;
}

static void clear_places(Places *places)
{
    g_free(places->source);
    g_free(places->build);
    g_free(places->output);
    g_free(places->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Places, clear_places)

/* Takes over `words`. */
static LntJob *job_in(const LntCheckout *checkout, const Places *places, GStrv words)
{
    LntJob *job = lnt_job_new(words);
    job->folder = g_strdup(places->source);
    job->checkout = g_strdup(checkout->folder);
    job->environment = environment_of(checkout, places->list);
    return job;
}

/* The program is looked for in the PATH of the configuration, which may not be ours. */
static char *find_program(const LntCheckout *checkout, const Places *places, const char *word)
{
    char *name = lnt_command_fill_word(word, places->list);
    g_auto(GStrv) environment = strchr(name, '/') ? NULL : environment_of(checkout, places->list);
    char *found = environment ? lnt_process_find(name, environment, places->source) : NULL;
    if (found)
        lnt_text_replace(&name, found);
    return name;
}

char *lnt_checkout_program(const LntCheckout *checkout, const LntInvocation *invocation)
{
    g_auto(GStrv) words = lnt_benchmark_words(invocation->benchmark, NULL);
    g_auto(Places) places = places_of(checkout, invocation->file);
    return words ? find_program(checkout, &places, words[0]) : NULL;
}

LntJob *lnt_checkout_job(const LntCheckout *checkout, const LntInvocation *invocation,
                         GError **error)
{
    const LntBenchmark *benchmark = invocation->benchmark;
    g_auto(GStrv) words = lnt_benchmark_words(benchmark, error);
    if (!words)
        return NULL;
    g_auto(Places) places = places_of(checkout, invocation->file);
    LntJob *job = job_in(checkout, &places, lnt_command_fill(words, places.list));
    lnt_text_replace(&job->words[0], find_program(checkout, &places, words[0]));
    job->name = lnt_command_fill_word(
        benchmark->command, (LntPlaceholder[]){{places.file ? "{file}" : NULL, places.file}, {0}});
    job->timeout_seconds = benchmark->timeout_seconds;
    job->prints = !benchmark->is_timed;
    if (job->prints && lnt_command_has(words, "{output}"))
        job->output_file = g_strdup(places.output);
    return job;
}

/* The first line of a log that speaks of an error, else its last. */
static char *telling_line(const char *path, const LntCheckout *checkout)
{
    g_autofree char *text = NULL, *prefix = g_strconcat(checkout->folder, "/", NULL);
    g_file_get_contents(path, &text, NULL, NULL);
    g_autoptr(GString) log = g_string_new(text);
    const char *found = strcasestr(log->str, "error:");
    if (found)
        g_string_truncate(log, (gsize)(strchrnul(found, '\n') - log->str));
    g_autofree char *last = lnt_last_line(log);
    g_string_replace(g_string_assign(log, last), prefix, "", 0);
    return g_utf8_make_valid(log->str, (gssize)MIN(log->len, 200));
}

/* Sets `failure` where the command fails by itself. */
static bool run_build(const LntCheckout *checkout, const Places *places, LntBudget *budget,
                      GError **failure, GError **error)
{
    const LntRecipe *recipe = &checkout->settings->recipe;
    g_autofree char *script = lnt_command_fill_script(recipe->build_command, places->list);
    g_autofree char *log = g_build_filename(checkout->folder, "build.log", NULL);
    const char *words[] = {"sh", "-c", "exec sh -c \"$1\" >\"$0\" 2>&1", log, script, NULL};
    g_autoptr(LntJob) job = job_in(checkout, places, g_strdupv((char **)words));
    job->name = g_strdup(recipe->build_command);
    job->timeout_seconds = recipe->build_timeout_seconds ? recipe->build_timeout_seconds
                           : budget->timeout_seconds     ? budget->timeout_seconds
                                                         : DEFAULT_BUILD_SECONDS;
    LntBudget own = *budget; /* a build is no execution of a test */
    g_auto(LntExecution) execution = lnt_job_run(job, NULL, &own);
    if (!execution.error || lnt_measure_must_stop(execution.error))
        return lnt_execution_check(&execution, error);
    g_autofree char *line = telling_line(log, checkout);
    (void)lnt_measure_fail(failure, execution.error->code, "%s%s%s", execution.error->message,
                           *line ? ": " : "", line);
    return true;
}

static bool check_out(const LntCheckout *checkout, const char *repository, const char *folder,
                      const LntBudget *budget, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (checkout->commit ? lnt_clone_commit(repository, checkout->commit, folder, &cause)
                         : lnt_clone_working_tree(repository, folder, &cause))
        return true;
    /* Ctrl-C ends git too. */
    return lnt_budget_check(budget, error) &&
           lnt_fail(error, "cannot check out %.16s: %s",
                    checkout->commit ? checkout->commit : "the working tree", cause->message);
}

bool lnt_checkout_build(LntCheckout *checkout, const char *repository, LntBudget *budget,
                        GError **error)
{
    g_auto(Places) places = places_of(checkout, NULL);
    g_autoptr(GError) failure = NULL;
    lnt_checkout_unload(checkout);
    if (!lnt_budget_check(budget, error) || !lnt_checkout_remove(checkout->folder, error) ||
        !lnt_folder_make(places.build, error) ||
        !check_out(checkout, repository, places.source, budget, error) ||
        (checkout->settings->recipe.build_command &&
         !run_build(checkout, &places, budget, &failure, error)) ||
        !write_record(checkout, failure ? failure->message : NULL, error))
        return false;
    if (!lnt_checkout_load(checkout))
        return lnt_fail(error, "cannot read the record of the build in '%s'", checkout->folder);
    checkout->is_skipped = g_error_matches(failure, LNT_MEASURE_ERROR, LNT_MEASURE_SKIPPED);
    return true;
}

/* As fnmatch for paths, but two stars and a slash stand for any number of folders. */
static bool matches(const char *pattern, const char *path)
{
    const char *stars = strstr(pattern, "**/");
    if (!stars)
        return fnmatch(pattern, path, FNM_PATHNAME | FNM_PERIOD) == 0;
    g_autofree char *start = g_strndup(pattern, (gsize)(stars - pattern));
    g_autofree char *none = g_strconcat(start, stars + strlen("**/"), NULL);
    g_autofree char *some = g_strconcat(start, "*/", stars, NULL);
    guint slashes = 0;
    for (const char *at = start; *at; at++)
        slashes += *at == '/';
    const char *rest = path;
    for (guint i = 0; rest && i <= slashes; i++)
        rest = (rest = strchr(rest, '/')) ? rest + 1 : NULL;
    return matches(none, path) || (rest && matches(some, path));
}

GPtrArray *lnt_checkout_match(const LntCheckout *checkout, const char *pattern)
{
    static const char source[] = "source/";
    const char *const prefixes[] = {"{source}/", "./"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        pattern += g_str_has_prefix(pattern, prefixes[i]) ? strlen(prefixes[i]) : 0;
    GPtrArray *files = g_ptr_array_new();
    GHashTableIter iterator;
    gpointer path, kind;
    g_hash_table_iter_init(&iterator, checkout->files);
    while (g_hash_table_iter_next(&iterator, &path, &kind)) {
        if (GPOINTER_TO_INT(kind) == IS_FILE && g_str_has_prefix(path, source) &&
            matches(pattern, (char *)path + strlen(source)))
            g_ptr_array_add(files, (char *)path + strlen(source));
    }
    g_ptr_array_sort(files, lnt_text_compare);
    return files;
}

bool lnt_checkout_has(const LntCheckout *checkout, const LntInvocation *invocation)
{
    g_autofree char *path =
        invocation->file ? g_strconcat("source/", invocation->file, NULL) : NULL;
    return !path || g_hash_table_contains(checkout->files, path);
}
