/* Finds the binaries that a recording ran, and disassembles their functions with objdump. Code is
 * only ever taken from the build that was recorded, which its build id tells. The text of `perf
 * script` has no id. Its binary must then be older than the text, be the only build of that path in
 * ~/.debug, and have an instruction wherever a sample fell. */
#include "profile/code.h"

#include <elf.h>
#include <sys/stat.h>

#include "model/text.h"
#include "profile/names.h"
#include "profile/tool.h"

/* A stored profile keeps the code of the functions with this share of an event, as LNT's do. No
 * more than 200 functions can have that much of one event. */
#define KEPT_SHARE 0.005

/* A binary with less than this share of every event is not worth a note. */
#define NOTED_SHARE 0.01

/* perf keeps 20 bytes of an id, and older versions pad a shorter one with zeros. */
enum { KEPT_ID_DIGITS = 40 };

static bool has_build_id(const char *path, const char *recorded)
{
    g_autofree char *id = lnt_file_build_id(path);
    size_t length = id ? MIN(strlen(id), KEPT_ID_DIGITS) : 0;
    return id && strncmp(id, recorded, length) == 0 &&
           strspn(recorded + length, "0") == strlen(recorded + length);
}

/* Where `perf record` keeps a copy of every binary that it samples. */
static char *cache_folder(void)
{
    return g_build_filename(g_get_home_dir(), ".debug", NULL);
}

static char *cached_copy(const char *build_id)
{
    g_autofree char *folder = cache_folder();
    g_autofree char *path = lnt_build_id_path(folder, build_id, "/elf");
    return has_build_id(path, build_id) ? g_steal_pointer(&path) : NULL;
}

/* Whether perf's cache has another build of this path. Text might then be of either build. */
static bool has_other_builds(const char *path)
{
    g_autofree char *cache = cache_folder();
    g_autofree char *folder = g_build_filename(cache, path, NULL);
    g_autoptr(GDir) builds = g_dir_open(folder, 0, NULL);
    for (const char *id; builds && (id = g_dir_read_name(builds));) {
        if (!has_build_id(path, id))
            return true;
    }
    return false;
}

static bool is_newer(const char *path, const char *than)
{
    struct stat a, b;
    if (stat(path, &a) != 0 || stat(than, &b) != 0)
        return true;
    return a.st_mtim.tv_sec != b.st_mtim.tv_sec ? a.st_mtim.tv_sec > b.st_mtim.tv_sec
                                                : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec;
}

/* Why the file at the recorded path cannot be used, or NULL if it can. */
static const char *find_fault(const LntDso *dso, const char *source, bool is_text)
{
    if (!g_file_test(dso->path, G_FILE_TEST_IS_REGULAR))
        return "is missing";
    if (dso->build_id)
        return has_build_id(dso->path, dso->build_id) ? NULL : "was rebuilt since the recording";
    if (is_newer(dso->path, source))
        return "was rebuilt or copied since the recording, which has no build id for it";
    if (is_text && has_other_builds(dso->path))
        return "was rebuilt between recordings, and only perf.data says which build this is";
    return NULL;
}

bool lnt_dso_is_program(const LntDso *dso)
{
    return g_path_is_absolute(dso->path) && !strstr(dso->path, "/lib/modules/") &&
           !g_str_has_suffix(dso->path, ".map") && !g_str_has_prefix(dso->path, "//");
}

static void locate(LntProfile *profile, LntDso *dso, const char *source, bool is_text)
{
    if (!lnt_dso_is_program(dso)) {
        g_free(dso->problem);
        dso->problem = *dso->path ? g_strdup_printf("'%s' is not a program or a library", dso->path)
                                  : g_strdup("the profile does not name its binary");
        return;
    }
    const char *fault = find_fault(dso, source, is_text);
    if (!fault) {
        dso->file = g_strdup(dso->path);
        return;
    }
    lnt_text_replace(&dso->problem, g_strdup_printf("'%s' %s", dso->path, fault));
    dso->file = dso->build_id ? cached_copy(dso->build_id) : NULL;
    const char *effect = dso->file ? "perf's copy of the recorded build is used"
                         : is_text ? "its code is not shown"
                                   : "its functions are all counted as " LNT_UNKNOWN_SYMBOL;
    bool matters = dso->share >= NOTED_SHARE;
    profile->lost_names |= matters && !dso->file && !is_text;
    if (matters)
        lnt_profile_note(profile, "%s, so %s", dso->problem, effect);
}

void lnt_dsos_locate(LntProfile *profile, const char *source, bool is_text)
{
    g_autoptr(GHashTable) located = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH_POINTER (const LntFunction, function, profile->functions)
        function->dso->share += lnt_profile_share(profile, function);
    LNT_FOR_EACH_POINTER (LntFunction, function, profile->functions) {
        LntDso *dso = function->dso;
        if (g_hash_table_add(located, dso))
            locate(profile, dso, source, is_text);
        /* Without a build id, perf takes its names from whatever file is at the path now. */
        if (!is_text && lnt_dso_is_program(dso) && !dso->build_id && !dso->file)
            lnt_text_replace(&function->symbol, g_strdup(LNT_UNKNOWN_SYMBOL));
    }
}

static LntSymbols *symbols_of(LntDso *dso)
{
    if (!dso->symbols)
        dso->symbols = lnt_symbols_read(dso->file);
    return dso->symbols;
}

static bool has_name(const LntSymbol *symbol, const char *recorded)
{
    return g_str_equal(symbol->name, recorded);
}

/* The text of `perf script` has demangled names, with or without their parameters. */
static bool has_demangled_name(const LntSymbol *symbol, const char *recorded)
{
    if (!lnt_symbol_is_mangled(symbol->name))
        return false;
    g_autofree char *family = lnt_symbol_family(symbol->name);
    g_autofree char *bare = lnt_name_without_parameters(family);
    g_autofree char *stem = lnt_symbol_stem(recorded);
    return g_str_equal(family, stem) || g_str_equal(bare, stem);
}

static const LntSymbol *find_symbol(const LntFunction *function,
                                    bool (*matches)(const LntSymbol *, const char *))
{
    const GArray *aligned = lnt_symbols_aligned(symbols_of(function->dso), function->alignment);
    const LntSymbol *found = NULL;
    LNT_FOR_EACH (const LntSymbol, symbol, aligned) {
        if (!matches(symbol, function->symbol))
            continue;
        if (found && found->address != symbol->address)
            return NULL;
        found = symbol;
    }
    return found;
}

const LntSymbol *lnt_function_symbol(const LntFunction *function)
{
    if (!function->dso->file)
        return NULL;
    const LntSymbol *symbol = find_symbol(function, has_name);
    return symbol ? symbol : find_symbol(function, has_demangled_name);
}

/* Debian's plain objdump knows only the machine that it runs on. */
static const char *choose_objdump(guint machine, const char **package)
{
#if defined(__x86_64__)
    const bool foreign = machine == EM_AARCH64;
    const char *cross = "aarch64-linux-gnu-objdump", *its_package = "binutils-aarch64-linux-gnu";
#else
    const bool foreign = machine == EM_X86_64;
    const char *cross = "x86_64-linux-gnu-objdump", *its_package = "binutils-x86-64-linux-gnu";
#endif
    *package = foreign ? its_package : "binutils";
    return foreign ? cross : "objdump";
}

static bool run_objdump(LntFunction *function, const LntSymbol *symbol, GError **error)
{
    const char *package = NULL;
    const char *objdump = choose_objdump(symbols_of(function->dso)->machine, &package);
    g_autofree char *start = g_strdup_printf("--start-address=%" G_GUINT64_FORMAT, symbol->address);
    g_autofree char *stop =
        g_strdup_printf("--stop-address=%" G_GUINT64_FORMAT, symbol->address + symbol->size);
    const char *const argv[] = {objdump,      "--disassemble",      "--disassemble-zeroes",
                                "--demangle", "--no-show-raw-insn", start,
                                stop,         function->dso->file,  NULL};
    g_auto(GStrv) lines = lnt_tool_lines(argv, package, error);
    guint64 last = symbol->address;
    for (char **line = lines; line && *line; line++) {
        char *end = NULL;
        guint64 address = g_ascii_strtoull(*line, &end, 16);
        if (end == *line || !g_str_has_prefix(end, ":\t") || address < last)
            continue;
        lnt_function_add_instruction(function, address, end + 2);
        last = address;
    }
    return lines;
}

/* Whether every sample is at the start of an instruction, as it is in the build that ran. */
static bool fits_samples(const LntFunction *function)
{
    const LntInstruction *code = (const LntInstruction *)function->code->data;
    LNT_FOR_EACH (const LntHit, hit, function->hits) {
        guint at = lnt_function_instruction_at(function, hit->offset);
        if (code[at].address != code->address + hit->offset)
            return false;
    }
    return true;
}

bool lnt_function_disassemble(LntFunction *function, char **problem, GError **error)
{
    const LntDso *dso = function->dso;
    if (function->code->len > 0)
        return true;
    if (!dso->file) {
        *problem = g_strdup(dso->problem);
        return true;
    }
    if (function->tallies->len > 0 && function->hits->len == 0) {
        *problem = g_strdup(g_str_equal(function->symbol, LNT_UNKNOWN_SYMBOL)
                                ? "these samples are in code that has no symbol"
                                : "the text has no offsets; 'perf script -F +symoff' prints them");
        return true;
    }
    const LntSymbol *symbol = lnt_function_symbol(function);
    if (symbol && !run_objdump(function, symbol, error))
        return false;
    /* A matching build id is trusted even if the samples do not fit, since a jump past an
     * instruction's prefix puts a sample inside that instruction. */
    if (function->code->len > 0 && (dso->build_id || fits_samples(function)))
        return true;
    g_array_set_size(function->code, 0);
    *problem = g_strdup_printf("'%s' has no such function where the samples fell%s", dso->path,
                               dso->build_id ? "" : ", so it may have been rebuilt");
    return true;
}

bool lnt_profile_capture_code(LntProfile *profile, GError **error)
{
    LNT_FOR_EACH_POINTER (LntFunction, function, profile->functions) {
        g_autofree char *problem = NULL;
        /* lnt_dsos_locate has already noted the binaries that have no file. */
        if (!function->dso->file || g_str_equal(function->symbol, LNT_UNKNOWN_SYMBOL) ||
            lnt_profile_share(profile, function) < KEPT_SHARE)
            continue;
        if (!lnt_function_disassemble(function, &problem, error))
            return false;
        if (problem)
            lnt_profile_note(profile, "'%s' is kept without its code: %s", function->symbol,
                             problem);
    }
    return true;
}

/* `stems` may come from the text of `perf script`, so the demangled forms are looked up too. */
static bool is_among(GHashTable *stems, const char *stem)
{
    if (g_hash_table_contains(stems, stem))
        return true;
    g_autofree char *family = lnt_symbol_family(stem);
    g_autofree char *bare = lnt_name_without_parameters(family);
    return g_hash_table_contains(stems, family) || g_hash_table_contains(stems, bare);
}

static bool is_same_build(const LntDso *dso, const LntDso *other)
{
    return dso && other && dso->build_id && g_strcmp0(dso->build_id, other->build_id) == 0;
}

void lnt_function_share_code(LntFunction *function, const LntFunction *other)
{
    if (function->code->len > 0 || !is_same_build(function->dso, other->dso) ||
        function->alignment != other->alignment || !g_str_equal(function->symbol, other->symbol) ||
        !function->dso->file)
        return;
    LNT_FOR_EACH (const LntInstruction, instruction, other->code)
        lnt_function_add_instruction(function, instruction->address, instruction->text);
}

/* Adds the binary's functions whose stems are `wanted`, and takes those off that set. */
static void add_from_symbols(LntProfile *profile, LntDso *dso, GHashTable *wanted)
{
    const GArray *all = symbols_of(dso)->all;
    LNT_FOR_EACH (const LntSymbol, symbol, all) {
        g_autofree char *stem = lnt_symbol_stem(symbol->name);
        if (!strstr(symbol->name, ".cold") && g_hash_table_remove(wanted, stem))
            lnt_profile_add_function(profile, symbol->name, dso->path)->alignment =
                (guint32)(symbol->address % LNT_LOAD_ALIGNMENT);
    }
}

void lnt_profile_add_unsampled(LntProfile *profile, const LntProfile *other)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const LntFunction, function, profile->functions)
        g_hash_table_add(known, lnt_symbol_stem(function->symbol));
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const LntFunction, function, other->functions) {
        const char *path = function->dso->path;
        g_autofree char *stem = lnt_symbol_stem(function->symbol);
        if (is_among(known, stem))
            continue;
        if (is_same_build(g_hash_table_lookup(profile->dsos, path), function->dso))
            lnt_profile_add_function(profile, function->symbol, path)->alignment =
                function->alignment;
        else if (g_path_is_absolute(path))
            g_hash_table_add(wanted, g_steal_pointer(&stem));
    }

    g_autoptr(GHashTable) searched = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < profile->functions->len && g_hash_table_size(wanted) > 0; i++) {
        LntDso *dso = ((LntFunction *)profile->functions->pdata[i])->dso;
        if (dso->file && g_hash_table_add(searched, dso) &&
            !is_same_build(dso, g_hash_table_lookup(other->dsos, dso->path)))
            add_from_symbols(profile, dso, wanted);
    }
}
