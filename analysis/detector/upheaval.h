/* A run after which most series stay at new levels, each moved by an amount of its own: another
 * processor or kernel, say, or another compiler.
 *
 * No one move describes that, and judging each series against the middle of the suite would call
 * half of them improved. So all of them begin new levels there. */
#pragma once

#include "analysis/detector/change.h"

/* Looks for an upheaval that began a few runs ago. Unless controls blame the machine for it,
 * appends an LntChange for each series that it moved. */
void lnt_upheaval_look(LntSuite *suite, GArray *changes);
