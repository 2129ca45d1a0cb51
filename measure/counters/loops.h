/* Loops in assembly, so that no compiler can change what they execute. They need only the C
 * library, so that the tests can build them for another processor. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define LNT_HAS_LOOPS 1
#else
#define LNT_HAS_LOOPS 0 /* and the functions do nothing */
#endif

/* What one round of lnt_loop_known executes. All of its branches are conditional. */
enum { LNT_LOOP_INSTRUCTIONS = 10, LNT_LOOP_BRANCHES = 5, LNT_LOOP_TAKEN = 2 };

/* `rounds` is at least 1, here and below. */
void lnt_loop_known(uint64_t rounds);

/* Each round has one branch on a random bit, which any predictor misses half of the time. */
void lnt_loop_random(uint64_t rounds);
