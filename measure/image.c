#include "measure/image.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "measure/digest.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* The first segment of a type, or the one of that type that holds `address` if it is not 0. */
static bool find_segment(Elf *elf, GElf_Word type, GElf_Addr address, GElf_Phdr *header)
{
    for (int i = 0; gelf_getphdr(elf, i, header); i++) {
        if (header->p_type == type && (!address || address - header->p_vaddr < header->p_filesz))
            return true;
    }
    return false;
}

/* NULL unless a whole string starts at `offset`. */
static const char *string_at(Elf *elf, guint64 offset)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return offset < size && memchr(bytes + offset, 0, size - offset) ? bytes + offset : NULL;
}

/* The file offset of the dynamic strings, or 0. */
static guint64 find_strings(Elf *elf, Elf_Data *dynamic)
{
    GElf_Dyn entry;
    GElf_Phdr header;
    for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_STRTAB && find_segment(elf, PT_LOAD, entry.d_un.d_ptr, &header))
            return header.p_offset + (entry.d_un.d_ptr - header.p_vaddr);
    }
    return 0;
}

static void set_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

/* Goes by segments, as the loader does, since a file need not have sections. */
static void read_links(LntImage *image, Elf *elf, GArray *search_paths)
{
    GElf_Phdr header;
    if (find_segment(elf, PT_INTERP, 0, &header))
        image->interpreter = g_strdup(string_at(elf, header.p_offset));
    if (!find_segment(elf, PT_DYNAMIC, 0, &header))
        return;
    Elf_Data *dynamic =
        elf_getdata_rawchunk(elf, (gint64)header.p_offset, header.p_filesz, ELF_T_DYN);
    guint64 strings = find_strings(elf, dynamic);
    GElf_Dyn entry;
    for (int i = 0; strings && gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++) {
        bool is_path = entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH;
        bool is_text = is_path || entry.d_tag == DT_NEEDED || entry.d_tag == DT_SONAME;
        const char *text = is_text ? string_at(elf, strings + entry.d_un.d_val) : NULL;
        if (!text)
            continue;
        if (is_path) {
            set_text(entry.d_tag == DT_RPATH ? &image->rpath : &image->runpath, text);
            LntSpan span = {strings + entry.d_un.d_val, strlen(text)};
            g_array_append_val(search_paths, span);
        } else if (entry.d_tag == DT_SONAME) {
            set_text(&image->soname, text);
        } else {
            g_ptr_array_add(image->needed, g_strdup(text));
        }
    }
}

static void read_elf(LntImage *image, char *bytes, size_t size)
{
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        elf_version(EV_CURRENT);
        g_once_init_leave(&ready, 1);
    }
    g_autoptr(Elf) elf = elf_memory(bytes, size);
    GElf_Ehdr header;
    /* In an object file, symbols and relocations are the behaviour. */
    if (!elf || !gelf_getehdr(elf, &header) ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return;
    image->architecture = (guint32)header.e_machine << 16 | (guint32)header.e_ident[EI_CLASS] << 8 |
                          header.e_ident[EI_DATA];
    g_autoptr(GArray) search_paths = g_array_new(FALSE, FALSE, sizeof(LntSpan));
    read_links(image, elf, search_paths);
    image->digest = lnt_digest_elf(elf, search_paths);
}

static GMappedFile *map_file(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return lnt_fail_null(error, "cannot read '%s': %s", path, g_strerror(errno));
    struct stat status;
    GMappedFile *file = NULL;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        (void)lnt_fail(error, "cannot read '%s': it is not a regular file", path);
    else if (!(file = g_mapped_file_new_from_fd(fd, TRUE, error))) /* libelf may write to it */
        g_prefix_error(error, "cannot read '%s': ", path);
    close(fd);
    return file;
}

LntImage *lnt_image_read(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = map_file(path, error);
    if (!file)
        return NULL;
    char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);

    LntImage *image = g_new0(LntImage, 1);
    image->needed = g_ptr_array_new_with_free_func(g_free);
    if (size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        read_elf(image, bytes, size);
    if (!image->digest)
        image->digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, size);
    return image;
}

void lnt_image_free(LntImage *image)
{
    if (!image)
        return;
    g_free(image->digest);
    g_ptr_array_unref(image->needed);
    g_free(image->interpreter);
    g_free(image->soname);
    g_free(image->rpath);
    g_free(image->runpath);
    g_free(image);
}
