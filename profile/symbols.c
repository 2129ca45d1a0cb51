#include "profile/symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

/* NULL unless it is an ELF file. It is wholly in memory or mapped, and needs only elf_end. */
static Elf *open_elf(const char *path)
{
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
        g_clear_pointer(&elf, elf_end);
    close(fd);
    return elf;
}

static char *build_id_in(Elf_Data *notes)
{
    GElf_Nhdr note;
    size_t name = 0, content = 0;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &content));) {
        const guint8 *bytes = notes->d_buf;
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
            memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0 || note.n_descsz == 0)
            continue;
        GString *id = g_string_new(NULL);
        for (size_t i = 0; i < note.n_descsz; i++)
            g_string_append_printf(id, "%02x", bytes[content + i]);
        return g_string_free(id, FALSE);
    }
    return NULL;
}

char *lnt_file_build_id(const char *path)
{
    Elf *elf = open_elf(path);
    char *id = NULL;
    for (Elf_Scn *section = NULL; elf && !id && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            id = build_id_in(elf_getdata(section, NULL));
    }
    elf_end(elf);
    return id;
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
    g_autofree char *id = lnt_file_build_id(path);
    g_autofree char *debug = id ? lnt_build_id_path(DEBUG_FOLDER, id, ".debug") : NULL;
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
    g_string_chunk_free(symbols->text);
    g_free(symbols);
}

char *lnt_build_id_path(const char *folder, const char *build_id, const char *ending)
{
    return g_strdup_printf("%s/.build-id/%.2s/%s%s", folder, build_id, build_id + 2, ending);
}
