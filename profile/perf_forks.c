/* perf lets a forked process keep its parent's mappings, even after it executes another program.
 * Its unwinder then takes the lowest mapping of a library for the real one. Where that is the
 * parent's, which is every second time, no sample in the C library finds its caller. A flag on the
 * record of the fork tells perf not to copy the mappings, and this file sets it.
 *
 * The layout is that of perf_event_open(2) and of perf's "perf.data-file-format.txt". */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/formats.h"

typedef struct {
    guint64 magic, size, attribute_size, attributes_offset, attributes_size, data_offset, data_size;
} FileHeader;

/* The records of a fork and of a new name both begin like this. */
typedef struct {
    struct perf_event_header header;
    guint32 pid;
} ProcessRecord;

/* Records from different CPUs are not in the order of time, so a fork is judged at the end. */
static void flag_forks(char *data, size_t size)
{
    g_autoptr(GHashTable) executed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) forks = g_ptr_array_new();
    for (size_t at = 0; at + sizeof(ProcessRecord) <= size;) {
        ProcessRecord *record = (ProcessRecord *)(void *)(data + at);
        if (record->header.size == 0 || record->header.size % sizeof(guint64))
            break;
        if (record->header.type == PERF_RECORD_FORK)
            g_ptr_array_add(forks, record);
        if (record->header.type == PERF_RECORD_COMM &&
            record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
            g_hash_table_add(executed, GUINT_TO_POINTER(record->pid));
        at += record->header.size;
    }
    for (guint i = 0; i < forks->len; i++) {
        ProcessRecord *fork = forks->pdata[i];
        if (g_hash_table_contains(executed, GUINT_TO_POINTER(fork->pid)))
            fork->header.misc |= PERF_RECORD_MISC_FORK_EXEC;
    }
}

bool lnt_perf_forget_inherited_mappings(const char *path, GError **error)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    struct stat status = {0};
    char *file =
        descriptor >= 0 && fstat(descriptor, &status) == 0
            ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (file == MAP_FAILED)
        return lnt_fail(error, "cannot open its recording: %s", g_strerror(cause));
    size_t size = (size_t)status.st_size;
    const FileHeader *header = (const FileHeader *)(void *)file;
    if (size >= sizeof *header && header->data_offset <= size)
        flag_forks(file + header->data_offset, MIN(header->data_size, size - header->data_offset));
    munmap(file, size);
    return true;
}
