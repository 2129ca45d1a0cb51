#include "support/check.h"

#include <math.h>

void check_near(double actual, double expected, double tolerance, const char *expression,
                const char *file, int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%s:%d: %s is %.17g, expected %.17g", file, line, expression, actual, expected);
}
