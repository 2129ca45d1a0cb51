#include "measure/counters/check.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    guint64 count, enabled, running; /* the last two are nanoseconds */
} Reading;

static bool find_tracepoint(const char *name, __u64 *id, GError **error)
{
    static const char *const folders[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    g_autofree char *relative = g_strdelimit(g_strdup(name), ":", '/');
    bool forbidden = false;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], "events", relative, "id", NULL);
        g_autofree char *text = NULL;
        g_autoptr(GError) cause = NULL;
        if (g_file_get_contents(path, &text, NULL, &cause)) {
            *id = g_ascii_strtoull(text, NULL, 10);
            return true;
        }
        forbidden |= g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_ACCES);
    }
    return lnt_fail(error, forbidden ? "this user may not read %s" : "%s has no such tracepoint",
                    folders[0]);
}

static bool explain(const LntProbe *probe, int cause, GError **error)
{
    if (cause == EACCES || cause == EPERM) {
        g_autofree char *level = NULL;
        g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &level, NULL, NULL);
        int needed = probe->in_kernel ? 1 : 2;
        if (level && g_ascii_strtoll(level, NULL, 10) > needed)
            return lnt_fail(error,
                            "perf_event_paranoid is %s, and this needs %d or less, or CAP_PERFMON",
                            g_strstrip(level), needed);
        return lnt_fail(error, "perf_event_open is not permitted, as in many containers");
    }
    bool in_hardware = probe->type == PERF_TYPE_HARDWARE || probe->type == PERF_TYPE_HW_CACHE;
    if (in_hardware && (cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV))
        return lnt_fail(error, "no PMU that counts it");
    return lnt_fail(error, "perf_event_open failed: %s", g_strerror(cause));
}

/* A stopped counter of this thread, or -1. */
static int open_counter(const LntProbe *probe, GError **error)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = probe->type,
        .config = probe->config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .exclude_kernel = !probe->in_kernel,
        .exclude_hv = 1,
    };
    if (probe->type == PERF_TYPE_TRACEPOINT &&
        !find_tracepoint(probe->name, &attributes.config, error))
        return -1;
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        explain(probe, errno, error);
    return fd;
}

/* Sets `count` to what these units caused, and lowers `running` to this run's. */
static bool count_run(int fd, const LntProbe *probe, guint64 units, double *count, double *running)
{
    Reading before, after;
    if (read(fd, &before, sizeof before) != sizeof before ||
        ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
        return false;
    probe->workload->run(units);
    if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) != 0 || read(fd, &after, sizeof after) != sizeof after)
        return false;
    double ran = (double)(after.running - before.running);
    double part = ran > 0 ? fmin(1, ran / (double)(after.enabled - before.enabled)) : 0;
    *count = part > 0 ? (double)(after.count - before.count) / part : 0;
    *running = fmin(*running, part);
    return true;
}

static bool take_readings(int fd, const LntProbe *probe, LntCounterReadings *readings,
                          GError **error)
{
    const LntWorkload *workload = probe->workload;
    if (workload->prepare && !workload->prepare(error))
        return false;
    bool done = true;
    readings->running = 1;
    for (int i = 0; done && i < LNT_COUNTER_REPEATS; i++)
        done = count_run(fd, probe, probe->units, &readings->small[i], &readings->running) &&
               count_run(fd, probe, 2 * probe->units, &readings->large[i], &readings->running);
    int cause = errno;
    if (workload->release)
        workload->release();
    return done || lnt_fail(error, "cannot read the counter: %s", g_strerror(cause));
}

LntCounterResult lnt_counter_check(const LntProbe *probe)
{
    g_autoptr(GError) error = NULL;
    LntCounterReadings readings;
    int fd = open_counter(probe, &error);
    bool done = fd >= 0 && take_readings(fd, probe, &readings, &error);
    if (fd >= 0)
        close(fd);
    return done ? lnt_counter_judge(probe, &readings)
                : lnt_counter_unavailable(probe, error->message);
}
