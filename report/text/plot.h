/* A course, drawn with characters. */
#pragma once

#include "report/course.h"
#include "report/output.h"

/* Appends the plot and its key, as wide as the terminal allows. In Markdown it is a code block.
 * Nothing if the course has fewer than two runs or no value. */
void lnt_plot(const LntCourse *course, LntOutput *out);
