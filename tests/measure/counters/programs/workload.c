/* usage: workload EVENT MULTIPLE. Runs that multiple of the event's smaller run, and prints the
 * count that one multiple should add. */
#include <stdio.h>

#include "measure/counters/events.h"

int main(int argc, char **argv)
{
    const LntCounterEvent *event = argc == 3 ? lnt_counter_event_find(argv[1]) : NULL;
    if (!event || (event->workload.prepare && !event->workload.prepare(NULL)))
        return 1;
    event->workload.run(event->units * g_ascii_strtoull(argv[2], NULL, 10));
    printf("%.0f\n", event->per_unit * (double)event->units);
    return 0;
}
