/* The digest goes by sections, since strip rewrites the headers and the padding between them.
 * Every byte of the file is in a header, in a section or in a gap, and only what is known not to
 * matter is left out. Bulk bytes go through XXH3, many times faster than the SHA-256 that joins
 * the parts. */
#include "measure/digest.h"

#include <string.h>
#include <xxhash.h>

typedef struct {
    Elf *elf;
    const char *bytes;
    size_t size;
    const GArray *search_paths;
    GArray *known; /* LntSpan of the headers and sections */
    GChecksum *sum;
    XXH3_state_t *bulk;
} Digest;

static void add_number(Digest *digest, guint64 number)
{
    guint64 portable = GUINT64_TO_LE(number);
    g_checksum_update(digest->sum, (const guchar *)&portable, sizeof portable);
}

static void add_bulk_numbers(Digest *digest, guint64 *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = GUINT64_TO_LE(numbers[i]);
    XXH3_128bits_update(digest->bulk, numbers, count * sizeof *numbers);
}

static void finish_bulk(Digest *digest)
{
    XXH128_hash_t hash = XXH3_128bits_digest(digest->bulk);
    add_number(digest, hash.low64);
    add_number(digest, hash.high64);
    XXH3_128bits_reset(digest->bulk);
}

/* Adds the bytes of `span` but for the holes in it, whose starts count from `origin`. */
static void add_bytes(Digest *digest, LntSpan span, const GArray *holes, size_t origin)
{
    size_t at = span.start, end = span.start + span.length;
    for (guint i = 0; holes && i < holes->len; i++) {
        LntSpan hole = g_array_index(holes, LntSpan, i);
        hole.start += origin;
        if (hole.start < at || hole.start + hole.length > end)
            continue;
        XXH3_128bits_update(digest->bulk, digest->bytes + at, hole.start - at);
        add_number(digest, hole.start - at);
        at = hole.start + hole.length;
    }
    XXH3_128bits_update(digest->bulk, digest->bytes + at, end - at);
}

static bool mark_known(Digest *digest, guint64 start, guint64 length)
{
    if (start > digest->size || length > digest->size - start)
        return false;
    LntSpan span = {start, length};
    g_array_append_val(digest->known, span);
    return true;
}

static bool is_ignored(const GElf_Shdr *header, const char *name)
{
    static const char *const for_tools[] = {
        ".comment",      ".debug",           ".zdebug", ".gnu_debug", ".gdb_index",
        ".stab",         ".mdebug",          ".ctf",    ".BTF",       ".gnu.build.attributes",
        ".llvm_addrsig", ".GCC.command.line"};
    if (header->sh_size == 0 || g_str_has_prefix(name, ".note"))
        return true;
    if (header->sh_flags & SHF_ALLOC)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(for_tools); i++) {
        if (g_str_has_prefix(name, for_tools[i]))
            return true;
    }
    GElf_Word type = header->sh_type;
    return type == SHT_SYMTAB || type == SHT_SYMTAB_SHNDX || type == SHT_STRTAB ||
           type == SHT_REL || type == SHT_RELA;
}

/* These move with the size of a note or of RUNPATH, and where they lie is nothing to the code. */
static bool is_loader_table(GElf_Word type)
{
    return type == SHT_DYNSYM || type == SHT_STRTAB || type == SHT_HASH || type == SHT_GNU_HASH ||
           type == SHT_REL || type == SHT_RELA || type == SHT_GNU_versym ||
           type == SHT_GNU_verneed || type == SHT_GNU_verdef;
}

static bool locates_loader_table(GElf_Sxword tag)
{
    return tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_STRSZ || tag == DT_HASH ||
           tag == DT_GNU_HASH || tag == DT_REL || tag == DT_RELA || tag == DT_JMPREL ||
           tag == DT_VERSYM || tag == DT_VERNEED || tag == DT_VERDEF;
}

static void add_dynamic(Digest *digest, Elf_Data *data)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        guint64 fields[] = {(guint64)entry.d_tag,
                            locates_loader_table(entry.d_tag) ? 0 : entry.d_un.d_val};
        add_bulk_numbers(digest, fields, G_N_ELEMENTS(fields));
    }
}

/* A symbol's section is left out: its number changes when another section comes or goes. */
static void add_symbols(Digest *digest, Elf_Data *data)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        bool special = symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE;
        guint64 fields[] = {symbol.st_name, symbol.st_value, symbol.st_size,
                            symbol.st_info, symbol.st_other, special ? symbol.st_shndx : 1};
        add_bulk_numbers(digest, fields, G_N_ELEMENTS(fields));
    }
}

static bool add_contents(Digest *digest, Elf_Scn *section, const GElf_Shdr *header)
{
    LntSpan span = {header->sh_offset, header->sh_size};
    if (header->sh_type == SHT_DYNAMIC || header->sh_type == SHT_DYNSYM) {
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data)
            return false;
        (header->sh_type == SHT_DYNAMIC ? add_dynamic : add_symbols)(digest, data);
    } else if (header->sh_type == SHT_STRTAB) {
        add_bytes(digest, span, digest->search_paths, 0);
    } else if (header->sh_type == SHT_NOBITS) {
        add_number(digest, header->sh_size);
    } else {
        bool is_data = header->sh_type == SHT_PROGBITS && !(header->sh_flags & SHF_EXECINSTR);
        g_autoptr(GArray) stamps =
            is_data ? lnt_stamps_find(digest->bytes + span.start, span.length) : NULL;
        add_bytes(digest, span, stamps, span.start);
    }
    finish_bulk(digest);
    return true;
}

static bool add_sections(Digest *digest, bool *any_loaded)
{
    size_t names;
    if (elf_getshdrstrndx(digest->elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(digest->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_NOBITS && !mark_known(digest, header.sh_offset, header.sh_size)))
            return false;
        const char *name = elf_strptr(digest->elf, names, header.sh_name);
        if (is_ignored(&header, name ? name : ""))
            continue;
        *any_loaded |= (header.sh_flags & SHF_ALLOC) != 0;
        add_number(digest, header.sh_type);
        add_number(digest, header.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS));
        add_number(digest, is_loader_table(header.sh_type) ? 0 : header.sh_addr);
        if (!add_contents(digest, section, &header))
            return false;
    }
    return true;
}

/* Where there are sections, they say what lies where. */
static bool add_segments(Digest *digest, size_t count, bool has_sections)
{
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(digest->elf, (int)i, &header))
            return false;
        if (header.p_type == PT_NOTE || header.p_type == PT_GNU_PROPERTY) {
            if (!mark_known(digest, header.p_offset, header.p_filesz))
                return false;
            continue;
        }
        add_number(digest, header.p_type);
        add_number(digest, header.p_flags);
        if (header.p_type == PT_LOAD || header.p_type == PT_TLS)
            add_number(digest, header.p_align);
        if (header.p_type == PT_GNU_STACK || !has_sections)
            add_number(digest, header.p_memsz);
        if (!has_sections) {
            add_number(digest, header.p_vaddr);
            add_number(digest, header.p_offset);
            add_number(digest, header.p_filesz);
        }
    }
    return true;
}

/* Zeros, or the trap instructions of x86 and Arm with which lld fills up code. */
static bool is_padding(const char *bytes, size_t size)
{
    bool other = false;
    for (const guchar *byte = (const guchar *)bytes; size > 0; size--, byte++)
        other |= (*byte != 0) & (*byte != 0xcc) & (*byte != 0xd4);
    return !other;
}

static int compare_spans(gconstpointer a, gconstpointer b)
{
    const LntSpan *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

/* What no section describes: an appended payload, or all of a file that has no sections. */
static void add_gaps(Digest *digest)
{
    mark_known(digest, digest->size, 0);
    g_array_sort(digest->known, compare_spans);
    size_t at = 0;
    for (guint i = 0; i < digest->known->len; i++) {
        LntSpan next = g_array_index(digest->known, LntSpan, i);
        if (next.start > at && !is_padding(digest->bytes + at, next.start - at)) {
            add_bytes(digest, (LntSpan){at, next.start - at}, NULL, 0);
            finish_bulk(digest);
        }
        at = MAX(at, next.start + next.length);
    }
}

static bool add_file(Digest *digest)
{
    GElf_Ehdr header;
    size_t n_segments, n_sections;
    if (!gelf_getehdr(digest->elf, &header) || elf_getphdrnum(digest->elf, &n_segments) != 0 ||
        elf_getshdrnum(digest->elf, &n_sections) != 0)
        return false;
    g_checksum_update(digest->sum, header.e_ident, EI_NIDENT);
    add_number(digest, header.e_type);
    add_number(digest, header.e_machine);
    add_number(digest, header.e_flags);
    add_number(digest, header.e_entry);

    bool has_sections = false;
    if (!mark_known(digest, 0, gelf_fsize(digest->elf, ELF_T_EHDR, 1, EV_CURRENT)) ||
        !mark_known(digest, header.e_phoff, n_segments * header.e_phentsize) ||
        !mark_known(digest, header.e_shoff, n_sections * header.e_shentsize) ||
        !add_sections(digest, &has_sections) || !add_segments(digest, n_segments, has_sections))
        return false;
    add_gaps(digest);
    return true;
}

char *lnt_digest_elf(Elf *elf, const GArray *search_paths)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(LntSpan));
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    Digest digest = {.elf = elf, .search_paths = search_paths, .known = known, .sum = sum};
    digest.bytes = elf_rawfile(elf, &digest.size);
    digest.bulk = XXH3_createState();
    XXH3_128bits_reset(digest.bulk);
    bool sound = add_file(&digest);
    XXH3_freeState(digest.bulk);
    return sound ? g_strdup(g_checksum_get_string(sum)) : NULL;
}
