/* Prints the stacks of the profile that its argument names, for tests/e2e/test_profile_reading.py.
 * A stack is a line with its event and count, and then a line for each frame, which starts with a
 * tab. Tabs separate the fields. */
#include "profile/stacks.h"

#include <stdio.h>

static void print_stack(const LntProfile *profile, const LntStack *stack)
{
    printf("%s\t%.17g\n", lnt_profile_event(profile, stack->event)->name, stack->tally.count);
    for (guint i = 0; i < stack->depth; i++) {
        const LntFrame *frame = stack->frames[i];
        printf("\t%s\t%s\t%u\t%u\t%d\t%s\n", frame->name, frame->file ? frame->file : "",
               frame->line, frame->first_line, frame->is_inlined, frame->home ? frame->home : "");
    }
}

int main(int argc, char **argv)
{
    g_assert(argc == 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(LntProfile) profile = lnt_profile_read(argv[1], &error);
    if (!profile) {
        g_printerr("%s\n", error->message);
        return 1;
    }
    const GArray *stacks = lnt_profile_stacks(profile)->all;
    LNT_FOR_EACH (const LntStack, stack, stacks)
        print_stack(profile, stack);
    return 0;
}
