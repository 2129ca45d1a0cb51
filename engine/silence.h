/* Tells that a machine has stopped reporting. Its last report would else look fine for ever. */
#pragma once

#include "engine/view.h"

typedef struct {
    const char *witness; /* the machine of the same report that has gone furthest; or NULL */
    guint runs;          /* that it has had since */
} LntSilence;

/* A machine is silent once another has had three times as many runs after its last one as it
 * usually has between two of them. No clock is asked, so an old history reads the same any day. */
LntSilence lnt_section_silence(const LntSection *section);
