#include "measure/counters/loops.h"

void lnt_loop_known(uint64_t rounds)
{
    uint64_t sum = 0;
#if defined(__x86_64__)
    __asm__ volatile("1: test %[rounds], %[rounds]\n"
                     "   jz 3f\n" /* three that are never taken */
                     "   js 3f\n"
                     "   jle 3f\n"
                     "   jnz 2f\n" /* one that always is */
                     "   ud2\n"
                     "2: add %[rounds], %[sum]\n"
                     "   xor %[rounds], %[sum]\n"
                     "   inc %[sum]\n"
                     "   dec %[rounds]\n"
                     "   jnz 1b\n"
                     "3:"
                     : [rounds] "+r"(rounds), [sum] "+r"(sum)
                     :
                     : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: cmp %[rounds], #0\n"
                     "   b.eq 3f\n" /* three that are never taken */
                     "   b.mi 3f\n"
                     "   b.le 3f\n"
                     "   b.ne 2f\n" /* one that always is */
                     "   brk #0\n"
                     "2: add %[sum], %[sum], %[rounds]\n"
                     "   eor %[sum], %[sum], %[rounds]\n"
                     "   add %[sum], %[sum], #1\n"
                     "   subs %[rounds], %[rounds], #1\n"
                     "   b.ne 1b\n"
                     "3:"
                     : [rounds] "+r"(rounds), [sum] "+r"(sum)
                     :
                     : "cc");
#else
    (void)rounds;
    (void)sum;
#endif
}

void lnt_loop_random(uint64_t rounds)
{
    /* Marsaglia's xorshift. It goes on from the last call, so that no predictor can learn it. */
    static uint64_t state = 88172645463325252U;
    uint64_t bits = state;
    for (; rounds > 0; rounds--) {
        bits ^= bits << 13;
        bits ^= bits >> 7;
        bits ^= bits << 17;
#if defined(__x86_64__)
        __asm__ volatile("test %0, %0; js 1f; nop; 1:" : : "r"(bits) : "cc");
#elif defined(__aarch64__)
        __asm__ volatile("tbnz %0, #63, 1f; nop; 1:" : : "r"(bits));
#endif
    }
    state = bits;
}
