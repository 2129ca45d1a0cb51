/* usage: loop ROUNDS. Runs the known loop, and prints what each round is said to execute. */
#include <stdio.h>
#include <stdlib.h>

#include "measure/counters/loops.h"

int main(int argc, char **argv)
{
    lnt_loop_known(strtoull(argv[argc - 1], NULL, 10));
    printf("%d %d %d\n", LNT_LOOP_INSTRUCTIONS, LNT_LOOP_BRANCHES, LNT_LOOP_TAKEN);
    return 0;
}
