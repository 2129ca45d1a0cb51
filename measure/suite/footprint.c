#include "measure/suite/footprint.h"

#include <stdlib.h>
#include <string.h>

#include "measure/hash/image.h"
#include "model/text.h"
#include "os/folder.h"

/* The fields of LntFootprint in their order, without the failure. */
#define FOOTPRINT_TYPE "(ayaysa(aysbb)sdaayaays)"

/* The digests of what has no content to compare. That of a folder outside the checkout is apart,
 * since its name may be random. */
static const char ABSENT[] = "", FOLDER[] = "folder", OUTER_FOLDER[] = "outer", OTHER[] = "other";

struct LntDigests {
    const LntCheckout *checkout;
    GHashTable *known;   /* a path, with a slash at its end if it is listed -> its digest */
    GHashTable *folders; /* an absolute path of a folder -> its real one */
};

LntDigests *lnt_digests_new(const LntCheckout *checkout)
{
    LntDigests *digests = g_new(LntDigests, 1);
    *digests =
        (LntDigests){checkout, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free)};
    return digests;
}

void lnt_digests_free(LntDigests *digests)
{
    g_hash_table_unref(digests->known);
    g_hash_table_unref(digests->folders);
    g_free(digests);
}

/* The part of an absolute path after the checkout's folder, or all of it if it lies outside. */
static const char *relative_path(const LntCheckout *checkout, const char *path)
{
    if (!lnt_path_is_under(path, checkout->folder))
        return path;
    path += strlen(checkout->folder);
    return *path ? path + 1 : ".";
}

/* Whether a file in the checkout was not there when the build ended. A benchmark has made it since,
 * as Python does its cache, and another revision would have it only after the same benchmark. */
static bool is_made_since(const LntCheckout *checkout, const char *path, const char *absolute)
{
    if (g_path_is_absolute(path) || g_hash_table_contains(checkout->files, path))
        return false;
    g_autofree char *real = realpath(absolute, NULL); /* a link may have led to it */
    const char *target = real ? relative_path(checkout, real) : "";
    return !g_path_is_absolute(target) && !g_str_equal(target, ".") &&
           !g_hash_table_contains(checkout->files, target);
}

static char *digest_names(const LntCheckout *checkout, const char *path, const char *absolute)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) names = lnt_folder_list(absolute);
    LNT_FOR_EACH_POINTER (const char, name, names) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        g_autofree char *whole = g_build_filename(absolute, name, NULL);
        if (!is_made_since(checkout, inner, whole))
            g_checksum_update(sum, (const guchar *)name, (gssize)strlen(name) + 1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static char *digest_content(const LntCheckout *checkout, const char *absolute)
{
    g_autoptr(LntImage) image = lnt_image_read_masked(absolute, checkout->name, NULL);
    bool is_executable = g_file_test(absolute, G_FILE_TEST_IS_EXECUTABLE);
    return g_strconcat(image ? image->hash : OTHER, is_executable ? "x" : "", NULL);
}

/* The real path of what is no link itself. Resolving its folder asks about each part, so that is
 * done once for all its files. */
static char *resolve_folder_of(LntDigests *digests, const char *absolute)
{
    g_autofree char *folder = g_path_get_dirname(absolute), *name = g_path_get_basename(absolute);
    char *real = g_hash_table_lookup(digests->folders, folder);
    if (!real && (real = realpath(folder, NULL)))
        g_hash_table_insert(digests->folders, g_steal_pointer(&folder), real);
    return real ? g_build_filename(real, name, NULL) : NULL;
}

/* Where links lead a path counts too, since a program finds other files from there. */
static char *digest_place(const LntCheckout *checkout, const char *path, const char *real)
{
    const char *target = real ? relative_path(checkout, real) : path;
    return g_str_equal(target, path) ? NULL
                                     : g_compute_checksum_for_string(G_CHECKSUM_SHA256, target, -1);
}

static char *work_out_digest(LntDigests *digests, const char *path, bool is_listed)
{
    const LntCheckout *checkout = digests->checkout;
    g_autofree char *absolute = g_canonicalize_filename(path, checkout->folder);
    struct stat status;
    if (lstat(absolute, &status) != 0)
        return g_strdup(ABSENT);
    bool is_link = S_ISLNK(status.st_mode);
    if ((is_link && stat(absolute, &status) != 0) || is_made_since(checkout, path, absolute))
        return g_strdup(ABSENT);
    g_autofree char *content = !S_ISDIR(status.st_mode)   ? digest_content(checkout, absolute)
                               : is_listed                ? digest_names(checkout, path, absolute)
                               : g_path_is_absolute(path) ? g_strdup(OUTER_FOLDER)
                                                          : g_strdup(FOLDER);
    g_autofree char *real =
        is_link ? realpath(absolute, NULL) : resolve_folder_of(digests, absolute);
    g_autofree char *place = digest_place(checkout, path, real);
    return g_strconcat(content, place, NULL);
}

static const char *digest_of(LntDigests *digests, const char *path, bool is_listed)
{
    g_autofree char *key = g_strconcat(path, is_listed ? "/" : "", NULL);
    char *digest = g_hash_table_lookup(digests->known, key);
    if (!digest) {
        digest = work_out_digest(digests, path, is_listed);
        g_hash_table_insert(digests->known, g_steal_pointer(&key), digest);
    }
    return digest;
}

/* What an earlier benchmark has left in the checkout is an input of one that reads it. Python's
 * cache is not: it holds the time of the checkout, and Python looks at the source each time. */
static char *digest_traced(LntDigests *digests, const LntTracedFile *file, const char *path)
{
    bool is_left = file->is_opened && file->bytes > 0 && !strstr(path, "/__pycache__/") &&
                   is_made_since(digests->checkout, path, file->path);
    return is_left ? digest_content(digests->checkout, file->path)
                   : g_strdup(digest_of(digests, path, file->is_listed));
}

/* We search PATH for the program ourselves, so no trace shows where it was looked for in vain. */
static char *program_of(const LntCheckout *checkout, const LntInvocation *invocation)
{
    g_autofree char *program = lnt_checkout_program(checkout, invocation);
    return g_strdup(!program || lnt_path_is_of_machine(program, checkout->folder)
                        ? ""
                        : relative_path(checkout, program));
}

static char *command_of(const LntCheckout *checkout, const LntInvocation *invocation)
{
    const LntConfiguration *configuration = checkout->configuration;
    g_autofree char *environment = configuration && configuration->environment
                                       ? g_strjoinv("\n", configuration->environment)
                                       : NULL;
    g_autofree char *program = program_of(checkout, invocation);
    return g_strjoin("\n", invocation->benchmark->is_timed ? "time" : "read", program,
                     invocation->benchmark->command, invocation->file ? invocation->file : "",
                     environment, NULL);
}

/* Files that do not exist, and outside folders that are only passed through, must be the same for a
 * footprint to hold. But their names may be random, so they are no part of its hash. */
static bool has_content(const LntDependency *dependency)
{
    return *dependency->digest && !g_str_has_prefix(dependency->digest, OUTER_FOLDER);
}

static char *hash_of(const LntFootprint *footprint)
{
    g_autoptr(GString) text = g_string_new(footprint->command);
    LNT_FOR_EACH (const LntDependency, dependency, footprint->dependencies) {
        if (has_content(dependency))
            g_string_append_printf(text, "%c%s%c%s", 0, dependency->path, 0, dependency->digest);
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text->str, text->len);
}

static void clear_dependency(gpointer data)
{
    LntDependency *dependency = data;
    g_free(dependency->path);
    g_free(dependency->digest);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(((const LntDependency *)a)->path, ((const LntDependency *)b)->path);
}

LntFootprint *lnt_footprint_new(LntDigests *digests, const LntInvocation *invocation,
                                const LntTrace *trace)
{
    LntFootprint *footprint = g_new(LntFootprint, 1);
    *footprint = (LntFootprint){.key = g_strdup(invocation->key),
                                .command = command_of(digests->checkout, invocation),
                                .dependencies = lnt_array_new_full(LntDependency, clear_dependency),
                                .obstacle = g_intern_string(trace->obstacle),
                                .peak_bytes = trace->peak_bytes,
                                .tests = g_new0(char *, 1),
                                .former_tests = g_new0(char *, 1),
                                .format = g_strdup("")};
    if (!trace->files)
        return footprint;
    LNT_FOR_EACH (const LntTracedFile, file, trace->files) {
        const char *path = relative_path(digests->checkout, file->path);
        /* A file of the revision counts even if the test changes it. */
        if (file->is_written && !g_hash_table_contains(digests->checkout->files, path))
            continue;
        LntDependency dependency = {g_strdup(path), digest_traced(digests, file, path),
                                    file->is_listed, file->is_code};
        g_array_append_val(footprint->dependencies, dependency);
    }
    g_array_sort(footprint->dependencies, compare_paths);
    footprint->hash = hash_of(footprint);
    return footprint;
}

void lnt_footprint_free(LntFootprint *footprint)
{
    g_free(footprint->key);
    g_free(footprint->command);
    g_free(footprint->hash);
    g_array_unref(footprint->dependencies);
    g_strfreev(footprint->tests);
    g_strfreev(footprint->former_tests);
    g_free(footprint->format);
    g_clear_error(&footprint->failure);
    g_clear_pointer(&footprint->packed, g_variant_unref);
    g_free(footprint);
}

bool lnt_footprint_holds(const LntFootprint *footprint, LntDigests *digests,
                         const LntInvocation *invocation)
{
    g_autofree char *command = command_of(digests->checkout, invocation);
    if (!footprint->hash || !g_str_equal(command, footprint->command))
        return false;
    LNT_FOR_EACH (const LntDependency, dependency, footprint->dependencies) {
        if (!g_str_equal(dependency->digest,
                         digest_of(digests, dependency->path, dependency->is_listed)))
            return false;
    }
    return true;
}

GPtrArray *lnt_footprint_programs(const LntFootprint *footprint, const LntCheckout *checkout)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    LNT_FOR_EACH (const LntDependency, dependency, footprint->dependencies) {
        /* Files outside the checkout are the same for both sides of an experiment. */
        if (dependency->is_code && !g_path_is_absolute(dependency->path))
            g_ptr_array_add(paths, g_build_filename(checkout->folder, dependency->path, NULL));
    }
    return paths;
}

static const LntDependency *find_content(const LntFootprint *footprint, const LntDependency *like)
{
    const GArray *all = footprint->dependencies;
    const LntDependency *found =
        all->len ? bsearch(like, all->data, all->len, sizeof *like, compare_paths) : NULL;
    return found && has_content(found) ? found : NULL;
}

/* As people know it: within the source or the build. */
static char *short_name(const LntDependency *dependency)
{
    const char *slash = strchr(dependency->path, '/');
    g_autofree char *name = g_strconcat(slash == dependency->path ? dependency->path
                                        : slash                   ? slash + 1
                                                                  : ".",
                                        dependency->is_listed ? "/" : "", NULL);
    return g_utf8_make_valid(name, -1);
}

static char *join_first(const GPtrArray *names)
{
    enum { NAMED = 5 };
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
    if (names->len > NAMED)
        g_string_append_printf(text, " and %u more", names->len - NAMED);
    return g_string_free(text, names->len == 0);
}

bool lnt_footprints_explain(const LntFootprint *before, const LntFootprint *after,
                            LntExplanation *explanation)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool only_inputs = g_str_equal(before->command, after->command);
    bool any_input = !only_inputs;
    if (!only_inputs)
        g_ptr_array_add(names, g_strdup("its command"));
    LNT_FOR_EACH (const LntDependency, new, after->dependencies) {
        const LntDependency *old = find_content(before, new);
        if (!has_content(new) || (old && g_str_equal(old->digest, new->digest)))
            continue;
        g_ptr_array_add(names, short_name(new));
        only_inputs &= !new->is_code;
        any_input |= !new->is_code;
    }
    LNT_FOR_EACH (const LntDependency, old, before->dependencies) {
        if (has_content(old) && !find_content(after, old)) {
            g_ptr_array_add(names, short_name(old));
            only_inputs &= !old->is_code;
            any_input |= !old->is_code;
        }
    }
    lnt_text_replace(&explanation->files, join_first(names));
    explanation->cause = only_inputs && names->len > 0 ? LNT_CAUSE_INPUT : LNT_CAUSE_UNKNOWN;
    return any_input;
}

static char *footprints_path(const LntCheckout *checkout)
{
    return g_build_filename(checkout->folder, "footprints", NULL);
}

static LntFootprint *unpack(GVariant *packed)
{
    LntFootprint *footprint = g_new0(LntFootprint, 1);
    g_autoptr(GVariantIter) dependencies = NULL;
    const char *hash, *obstacle;
    g_variant_get(packed, "(^ay^ay&sa(aysbb)&sd^aay^aays)", &footprint->key, &footprint->command,
                  &hash, &dependencies, &obstacle, &footprint->peak_bytes, &footprint->tests,
                  &footprint->former_tests, &footprint->format);
    footprint->packed = g_variant_ref(packed);
    footprint->hash = *hash ? g_strdup(hash) : NULL;
    footprint->obstacle = *obstacle ? g_intern_string(obstacle) : NULL;
    footprint->dependencies = lnt_array_new_full(LntDependency, clear_dependency);
    char *path, *digest;
    for (gboolean is_listed, is_code;
         g_variant_iter_next(dependencies, "(^aysbb)", &path, &digest, &is_listed, &is_code);)
        g_array_append_vals(footprint->dependencies,
                            &(LntDependency){path, digest, is_listed, is_code}, 1);
    return footprint;
}

GPtrArray *lnt_footprints_read(const LntCheckout *checkout)
{
    g_autofree char *path = footprints_path(checkout);
    g_autoptr(GVariant) all = lnt_file_read_variant(path, "a" FOOTPRINT_TYPE);
    GPtrArray *footprints = g_ptr_array_new();
    for (gsize i = 0; all && i < g_variant_n_children(all); i++) {
        g_autoptr(GVariant) packed = g_variant_get_child_value(all, i);
        g_ptr_array_add(footprints, unpack(packed));
    }
    return footprints;
}

static GVariant *pack(const LntFootprint *footprint)
{
    g_autoptr(GVariantBuilder) dependencies = g_variant_builder_new(G_VARIANT_TYPE("a(aysbb)"));
    LNT_FOR_EACH (const LntDependency, dependency, footprint->dependencies)
        g_variant_builder_add(dependencies, "(^aysbb)", dependency->path, dependency->digest,
                              dependency->is_listed, dependency->is_code);
    return g_variant_new("(^ay^aysa(aysbb)sd^aay^aays)", footprint->key, footprint->command,
                         footprint->hash ? footprint->hash : "", dependencies,
                         footprint->obstacle ? footprint->obstacle : "", footprint->peak_bytes,
                         footprint->tests, footprint->former_tests, footprint->format);
}

bool lnt_footprints_write(const LntCheckout *checkout, const GPtrArray *footprints, GError **error)
{
    g_autoptr(GVariantBuilder) all = g_variant_builder_new(G_VARIANT_TYPE("a" FOOTPRINT_TYPE));
    LNT_FOR_EACH_POINTER (const LntFootprint, footprint, footprints)
        g_variant_builder_add_value(all, footprint->packed ? footprint->packed : pack(footprint));
    g_autofree char *path = footprints_path(checkout);
    return lnt_file_write_variant(path, g_variant_builder_end(all), error);
}
