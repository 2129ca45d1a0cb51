#include "profile/code.h"

#include <elf.h>

#include "profile/names.h"
#include "profile/tool.h"

static const LntSymbols *symbols_of(LntDso *dso)
{
    if (!dso->symbols)
        dso->symbols = lnt_symbols_read(dso->file);
    return dso->symbols;
}

/* The text of `perf script` has demangled names, with or without their parameters. */
static bool is_called(const LntSymbol *symbol, const char *recorded)
{
    if (g_str_equal(symbol->name, recorded))
        return true;
    g_autofree char *family = lnt_symbol_family(symbol->name);
    g_autofree char *bare = lnt_name_without_parameters(family);
    g_autofree char *stem = lnt_symbol_stem(recorded);
    return g_str_has_prefix(symbol->name, "_") &&
           (g_str_equal(family, stem) || g_str_equal(bare, stem));
}

/* NULL unless exactly one address fits. */
static const LntSymbol *find_symbol(const LntFunction *function)
{
    const GArray *all = symbols_of(function->dso)->all;
    const LntSymbol *found = NULL;
    for (guint i = 0; i < all->len; i++) {
        const LntSymbol *symbol = &g_array_index(all, LntSymbol, i);
        if (symbol->address % LNT_LOAD_ALIGNMENT != function->alignment ||
            !is_called(symbol, function->symbol))
            continue;
        if (found && found->address != symbol->address)
            return NULL;
        found = symbol;
    }
    return found;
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
    for (guint i = 0; i < function->hits->len; i++) {
        guint64 offset = g_array_index(function->hits, LntHit, i).offset;
        const LntInstruction *code = (const LntInstruction *)function->code->data;
        if (code[lnt_function_instruction_at(function, offset)].address != code->address + offset)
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
    const LntSymbol *symbol = find_symbol(function);
    if (symbol && !run_objdump(function, symbol, error))
        return false;
    /* A jump past a prefix puts a sample inside an instruction, so a build id counts for more. */
    if (function->code->len > 0 && (dso->build_id || fits_samples(function)))
        return true;
    g_array_set_size(function->code, 0);
    *problem = g_strdup_printf("'%s' has no such function where the samples fell%s", dso->path,
                               dso->build_id ? "" : ", so it may have been rebuilt");
    return true;
}

/* The stems of the profile's symbols. */
static GHashTable *stems_of(const LntProfile *profile)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < profile->functions->len; i++) {
        const LntFunction *function = profile->functions->pdata[i];
        g_hash_table_add(stems, lnt_symbol_stem(function->symbol));
    }
    return stems;
}

/* `stems` may be those of perf's text, which are demangled. */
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
    for (guint i = 0; i < other->code->len; i++) {
        const LntInstruction *instruction = &g_array_index(other->code, LntInstruction, i);
        lnt_function_add_instruction(function, instruction->address, instruction->text);
    }
}

/* Adds the binary's functions whose stems are `wanted`, and takes those off that set. */
static void add_from_symbols(LntProfile *profile, LntDso *dso, GHashTable *wanted)
{
    const GArray *all = symbols_of(dso)->all;
    for (guint i = 0; i < all->len; i++) {
        const LntSymbol *symbol = &g_array_index(all, LntSymbol, i);
        g_autofree char *stem = lnt_symbol_stem(symbol->name);
        if (!strstr(symbol->name, ".cold") && g_hash_table_remove(wanted, stem))
            lnt_profile_add_function(profile, symbol->name, dso->path)->alignment =
                (guint32)(symbol->address % LNT_LOAD_ALIGNMENT);
    }
}

void lnt_profile_add_unsampled(LntProfile *profile, const LntProfile *other)
{
    g_autoptr(GHashTable) known = stems_of(profile);
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < other->functions->len; i++) {
        const LntFunction *function = other->functions->pdata[i];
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
