#include "measure/placement.h"

#include <fcntl.h>
#include <gelf.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "model/array.h"
#include "os/folder.h"

enum { HUGE_PAGE_BYTES = 2 << 20 };

static void replace_by_copy(const char *path, const char *checkout)
{
    g_autofree char *real = lnt_file_within(path, checkout);
    if (!real)
        return;
    g_autofree char *copy = g_strconcat(real, ".lnt-copy", NULL);
    if (!lnt_file_copy(real, copy, NULL) || rename(copy, real) != 0)
        unlink(copy);
}

/* The bytes at the start of a file that a process maps. Debug information follows them. */
static size_t loaded_size(int file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    size_t size = 0;
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        size = MAX(size, segment.p_type == PT_LOAD ? segment.p_offset + segment.p_filesz : 0);
    elf_end(elf);
    size_t whole = (size_t)MAX(lseek(file, 0, SEEK_END), 1);
    return size > 0 ? MIN(size, whole) : whole;
}

static void renew(const char *path, const char *checkout)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    size_t size = loaded_size(file);
    fdatasync(file); /* pages that are not yet on the disk cannot be dropped */
    /* A page, or a huge one, is dropped only if the range covers it whole. */
    posix_fadvise(file, 0, (off_t)(size + HUGE_PAGE_BYTES), POSIX_FADV_DONTNEED);

    /* Linux hands out the pages that were freed last, so the file would get the same ones back.
     * Scratch memory of some random size takes those first. */
    size_t taken = (size_t)((double)size * g_random_double_range(1, 4));
    void *scratch = mmap(NULL, taken, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    struct statfs system;
    if (fstatfs(file, &system) == 0 && system.f_type == TMPFS_MAGIC)
        replace_by_copy(path, checkout);
    void *content = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
    if (content != MAP_FAILED)
        munmap(content, size);
    if (scratch != MAP_FAILED)
        munmap(scratch, taken);
    close(file);
}

void lnt_placement_renew(const GPtrArray *paths, const char *checkout)
{
    LNT_FOR_EACH_POINTER (const char, path, paths)
        renew(path, checkout);
}
