/* Preloaded, this gives the machine a PMU whose every counter opens and then counts nothing.
 * With PMU_ERRNO in the environment, opening fails with that number. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>

enum { MOST_ARGUMENTS = 6 };

long syscall(long number, ...)
{
    long words[MOST_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);

    const char *refusal = getenv("PMU_ERRNO");
    if (number == SYS_perf_event_open && refusal) {
        errno = (int)strtol(refusal, NULL, 10);
        return -1;
    }
    struct perf_event_attr *event = (struct perf_event_attr *)words[0];
    if (number == SYS_perf_event_open && event->type == PERF_TYPE_HARDWARE) {
        event->type = PERF_TYPE_SOFTWARE;
        event->config = PERF_COUNT_SW_EMULATION_FAULTS;
    }
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
