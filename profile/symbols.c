#include "profile/symbols.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

int lnt_binary_open(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* NULL unless it is an ELF file. It is wholly in memory or mapped, and needs only elf_end. */
static Elf *open_elf(const char *path)
{
    int fd = lnt_binary_open(path);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
        g_clear_pointer(&elf, elf_end);
    close(fd);
    return elf;
}

char *lnt_file_build_id(const char *path)
{
    Elf *elf = open_elf(path);
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    GString *id = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(id, "%02x", ((const guint8 *)bytes)[i]);
    elf_end(elf);
    return g_string_free(id, size <= 0);
}

/* The paths that the binary's .gnu_debuglink may mean. */
static void add_linked_paths(GPtrArray *paths, const char *binary)
{
    Elf *elf = open_elf(binary);
    GElf_Word checksum = 0;
    const char *name = elf ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
    g_autofree char *folder = g_path_get_dirname(binary);
    if (name) {
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        g_ptr_array_add(paths, g_build_filename(folder, ".debug", name, NULL));
        g_ptr_array_add(paths, g_build_filename(DEBUG_FOLDER, folder, name, NULL));
    }
    elf_end(elf);
}

char *lnt_debug_file_find(const char *path)
{
    g_autofree char *id = lnt_file_build_id(path);
    if (!id)
        return NULL;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(candidates, lnt_build_id_path(DEBUG_FOLDER, id, ".debug"));
    add_linked_paths(candidates, path);
    LNT_FOR_EACH_POINTER (const char, candidate, candidates) {
        g_autofree char *its_id = lnt_file_build_id(candidate);
        if (g_strcmp0(its_id, id) == 0 && !g_str_equal(candidate, path))
            return g_strdup(candidate);
    }
    return NULL;
}

static void add_table(LntSymbols *symbols, Elf *elf, Elf_Data *table, size_t names)
{
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        int type = GELF_ST_TYPE(entry.st_info);
        const char *name = elf_strptr(elf, names, entry.st_name);
        /* Labels in assembly have no type. Those that start with $ mark code and data on Arm. */
        bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
        if (!is_code || entry.st_shndx == SHN_UNDEF || !name || !*name || *name == '$')
            continue;
        LntSymbol symbol = {g_string_chunk_insert(symbols->text, name), entry.st_value,
                            entry.st_size};
        g_array_append_val(symbols->all, symbol);
    }
}

static void add_file(LntSymbols *symbols, const char *path)
{
    Elf *elf = open_elf(path);
    GElf_Ehdr file;
    if (elf && gelf_getehdr(elf, &file))
        symbols->machine = file.e_machine;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_table(symbols, elf, elf_getdata(section, NULL), header.sh_link);
    }
    elf_end(elf);
}

static gint by_address(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(((const LntSymbol *)a)->address, ((const LntSymbol *)b)->address);
}

LntSymbols *lnt_symbols_read(const char *path)
{
    LntSymbols *symbols = g_new(LntSymbols, 1);
    *symbols = (LntSymbols){.all = lnt_array_new(LntSymbol), .text = g_string_chunk_new(1 << 16)};
    add_file(symbols, path);
    g_autofree char *debug = lnt_debug_file_find(path);
    if (debug)
        add_file(symbols, debug);
    g_array_sort(symbols->all, by_address);

    /* Code in assembly may have no size. It runs to the next symbol. */
    LntSymbol *all = (LntSymbol *)symbols->all->data;
    guint64 next = 0;
    for (guint i = symbols->all->len; i-- > 1;) {
        next = all[i].address > all[i - 1].address ? all[i].address : next;
        if (all[i - 1].size == 0 && next)
            all[i - 1].size = next - all[i - 1].address;
    }
    return symbols;
}

void lnt_symbols_free(LntSymbols *symbols)
{
    if (!symbols)
        return;
    g_array_unref(symbols->all);
    g_clear_pointer(&symbols->by_alignment, g_hash_table_unref);
    g_string_chunk_free(symbols->text);
    g_free(symbols);
}

static GArray *group_of(LntSymbols *symbols, guint64 address)
{
    return lnt_array_in(symbols->by_alignment, GUINT_TO_POINTER(address % LNT_LOAD_ALIGNMENT),
                        LntSymbol);
}

const GArray *lnt_symbols_aligned(LntSymbols *symbols, guint32 alignment)
{
    if (!symbols->by_alignment) {
        symbols->by_alignment =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        LNT_FOR_EACH (const LntSymbol, symbol, symbols->all)
            g_array_append_val(group_of(symbols, symbol->address), *symbol);
    }
    return group_of(symbols, alignment);
}

char *lnt_build_id_path(const char *folder, const char *build_id, const char *ending)
{
    return g_strdup_printf("%s/.build-id/%.2s/%s%s", folder, build_id, build_id + 2, ending);
}
