#include "measure/hash/stamps.h"

#include <stdbool.h>
#include <string.h>

enum {
    NAME_LENGTH = sizeof "Jan " - 1,
    DAY_LENGTH = sizeof "Jan  2 " - 1,
    YEAR_LENGTH = sizeof "2027" - 1,
    TIME_LENGTH = sizeof "23:59:59" - 1,
    ISO_DATE_LENGTH = sizeof "2027-01-02T" - 1,
    MOST_IN_A_STRING = 3, /* one of each macro */
};

/* In `shape`, a digit stands for any digit up to itself, '_' for a space or a digit from 1 to 3,
 * and '?' for any character. */
static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; text++, shape++) {
        bool fits = g_ascii_isdigit(*shape) ? *text >= '0' && *text <= *shape
                    : *shape == '_'         ? *text == ' ' || (*text >= '1' && *text <= '3')
                                            : *shape == '?' || *text == *shape;
        if (!fits)
            return false;
    }
    return true;
}

static bool is_among(const char *text, const char *names)
{
    for (; *names; names += NAME_LENGTH) {
        if (memcmp(text, names, NAME_LENGTH) == 0)
            return true;
    }
    return false;
}

/* Whether a month and a day, as in "Jan  2 ", come just before `at`. */
static bool follows_day(const char *bytes, size_t at)
{
    return at >= DAY_LENGTH && has_shape(bytes + at - DAY_LENGTH, "??? _9 ") &&
           is_among(bytes + at - DAY_LENGTH, "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ");
}

static bool is_year(const char *text)
{
    return has_shape(text, "9999") && (memcmp(text, "19", 2) == 0 || memcmp(text, "20", 2) == 0);
}

static bool is_time(const char *bytes, size_t at)
{
    return has_shape(bytes + at, "29:59:59") && memcmp(bytes + at, "24", 2) < 0 &&
           !(at >= ISO_DATE_LENGTH && has_shape(bytes + at - ISO_DATE_LENGTH, "9999-19-39?"));
}

/* Whether the time at `at` is the middle of "Sat Jan  2 23:59:59 2027". */
static bool is_in_timestamp(const char *bytes, size_t size, size_t at)
{
    size_t end = at + TIME_LENGTH;
    return at >= NAME_LENGTH + DAY_LENGTH && size - end > YEAR_LENGTH && follows_day(bytes, at) &&
           is_among(bytes + at - DAY_LENGTH - NAME_LENGTH, "Mon Tue Wed Thu Fri Sat Sun ") &&
           bytes[end] == ' ' && is_year(bytes + end + 1);
}

static void add(GArray *stamps, size_t start, size_t end)
{
    LntSpan span = {start, end - start};
    g_array_append_val(stamps, span);
}

/* Looks at one run of digits and colons. */
static void add_stamps(GArray *stamps, const char *bytes, size_t size, size_t start, size_t end)
{
    if (end - start >= YEAR_LENGTH && is_year(bytes + start) && follows_day(bytes, start)) {
        add(stamps, start - DAY_LENGTH, start + YEAR_LENGTH);
        start += YEAR_LENGTH;
    }
    while (start < end && bytes[start] == ':')
        start++;
    while (start < end && bytes[end - 1] == ':')
        end--;
    if (end - start != TIME_LENGTH || !is_time(bytes, start))
        return;
    if (is_in_timestamp(bytes, size, start))
        add(stamps, start - DAY_LENGTH - NAME_LENGTH, end + 1 + YEAR_LENGTH);
    else
        add(stamps, start, end);
}

/* A string with more stamps than there are macros is data, such as a timetable. */
static void drop_crowded_strings(GArray *stamps, const char *bytes)
{
    LntSpan *spans = (LntSpan *)stamps->data;
    guint kept = 0;
    for (guint first = 0, end = 1; first < stamps->len; first = end++) {
        while (end < stamps->len &&
               !memchr(bytes + spans[end - 1].start, 0, spans[end].start - spans[end - 1].start))
            end++;
        for (guint i = first; i < end && end - first <= MOST_IN_A_STRING; i++)
            spans[kept++] = spans[i];
    }
    g_array_set_size(stamps, kept);
}

static bool is_clock_character(char character)
{
    return character >= '0' && character <= ':';
}

GArray *lnt_stamps_find(const char *bytes, size_t size)
{
    GArray *stamps = lnt_array_new(LntSpan);
    /* Every stamp has at least four digits and colons in a row, so one byte in four is looked at.
     */
    for (size_t at = 0; at < size; at += YEAR_LENGTH) {
        if (!is_clock_character(bytes[at]))
            continue;
        size_t start = at;
        while (start > 0 && is_clock_character(bytes[start - 1]))
            start--;
        while (at < size && is_clock_character(bytes[at]))
            at++;
        add_stamps(stamps, bytes, size, start, at);
    }
    drop_crowded_strings(stamps, bytes);
    return stamps;
}
