/* usage: workload EVENT MULTIPLE. Runs that multiple of the event's smaller run, and prints the
 * count that one multiple should add. */
#include <stdio.h>

#include "measure/counters/probes.h"

int main(int argc, char **argv)
{
    const LntProbe *probe = argc == 3 ? lnt_probe_find(argv[1]) : NULL;
    if (!probe || (probe->workload->prepare && !probe->workload->prepare(NULL)))
        return 1;
    probe->workload->run(probe->units * g_ascii_strtoull(argv[2], NULL, 10));
    printf("%.0f\n", probe->per_unit * (double)probe->units);
    return 0;
}
