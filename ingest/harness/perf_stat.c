/* The output of `perf stat`: plain, with -x or with -j, in any locale. */
#include "ingest/readers.h"

/* Only plain output names its command. */
#define UNNAMED_TEST "perf stat"
#define GARBLED "the line is garbled"
#define STARTED "# started on "

/* So many standard errors cover an interval of 95% from five runs on. */
static const double STANDARD_ERRORS = 3;

/* The pieces of a line. Those that are captured give the groups below, in that order. */
#define INTERVAL "(\\d+\\.\\d{9})"
/* A processor, a socket or a node with its number of processors, or a thread as COMMAND-PID. */
#define CPU(gap) "(CPU\\d+|[SN]\\d+[-\\w]*" gap "\\d+|[^ ,;|\\t][^,;|\\t]{0,20}-\\d+)"
#define MISSING "<not \\w+>"
#define SEP "[,;|\\t]"
/* Digits are grouped by a point, a comma, an apostrophe, a space or a character beyond ASCII. */
#define GROUPED "\\d+(?:(?:[.,']|[\\x80-\\xFF]+| (?=\\d{3}))\\d+)*"

enum {
    GROUP_INTERVAL = 1,
    GROUP_CPU,
    GROUP_VALUE,
    GROUP_UNIT,
    GROUP_EVENT,
    GROUP_CGROUP,
    GROUP_ERROR,
    GROUP_RUNNING
};

/* Its event takes in the name of a control group. */
static LntPattern separated = {"^ *(?:" INTERVAL SEP ")?(?:" CPU(SEP) SEP
                               ")?"
                               "(" MISSING "|\\d+(?:[.,]\\d+)?)" SEP "([A-Za-z]*)" SEP
                               "([A-Za-z].*?)()" SEP "(?:(\\d+[.,]\\d+)%" SEP ")?\\d+" SEP
                               "(\\d+[.,]\\d\\d)(?:" SEP "|$)",
                               NULL};
static LntPattern start_of_count = {"^(?:\\{\"counter|[\\d.]+" SEP "(?:msec|ns)?" SEP "[A-Za-z])",
                                    NULL};
static LntPattern plain = {
    "^ *(?:" INTERVAL " +(?=[\\d<CSN]|\\S+-\\d+ ))?(?:" CPU(
        " +") " +)?"
              "?(" MISSING "|" GROUPED
              ") +" /* the count is tried first, since a thread may look like one */
              "(?:(msec|[num]s|m?Joules|m?Watts|[kKMG]i?B|[bB]ytes) "
              "+(?=[A-Za-z]))?([A-Za-z]\\S*)(?: \\(msec\\))?"
              "(?: +([\\w/]\\S*))?(?:.*\\( ?\\+- *(\\d+[.,]\\d+)% ?\\))?"
              "(?:.*[(\\[] ?(\\d+[.,]\\d+)%[)\\]] *$)?",
    NULL};
static LntPattern title = {
    "^ *Performance counter stats for (?:'(.*)'|(.*?))(?: \\(\\d+ runs\\))?: *$", NULL};
static LntPattern seconds = {
    "^ *(\\d+[.,]\\d+)(?: \\+- [\\d.,]+)? seconds (time elapsed|user|sys)(?:.*\\+- *([\\d.,]+)%)?",
    NULL};
static LntPattern interval_title = {"^# +time .*counts +unit +events", NULL};
/* perf names the signal that killed the program, and then prints its counts as usual. */
static LntPattern signal_message = {
    "^\\S+: (?:Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception|"
    "Trace/breakpoint trap|Killed)$",
    NULL};

/* One line: an event's count over the whole run, or over one interval or on one processor. */
typedef struct {
    const char *event, *unit;
    const char *part; /* which interval and processor; "" for the whole */
    double value;     /* NAN if it was not counted */
    double running_percent;
    bool is_interval;
    double error_percent; /* with -r, the standard error of the mean; else NAN */
    const char *cgroup;   /* may be NULL */
    bool is_json;
} Count;

typedef struct {
    char *event, *unit;
    char *first_part; /* if this part is counted again, the program has been run again */
    char *cgroup;
    double sum, error;
    bool has_unit_by_name;
    bool multiplexed;
} Sum;

typedef struct {
    LntInput *input;
    LntSubmission *submission;
    char *test;
    bool in_report; /* inside a plain report, and not in the program's own output */
    bool has_title; /* titles separate the runs, so a repeated event starts no new one */
    bool has_counts;
    bool has_intervals; /* this run has intervals, so any other count is their --summary */
    gint64 time;
    GPtrArray *sums; /* of the current run of the program */
    GHashTable *by_event;
} Perf;

static void free_sum(gpointer data)
{
    Sum *sum = data;
    g_free(sum->event);
    g_free(sum->unit);
    g_free(sum->first_part);
    g_free(sum->cgroup);
    g_free(sum);
}

/* Ends one run of the program. Each event's sum over intervals and processors is one sample. */
static void end_measurement(Perf *perf)
{
    LNT_FOR_EACH_POINTER (const Sum, sum, perf->sums) {
        lnt_submission_test(perf->submission, perf->test, LNT_STATUS_PASS, NULL, NULL);
        LntInputMetric metric = {
            .name = sum->event,
            .unit = sum->unit,
            .multiplexed = sum->multiplexed,
            /* Like a schema's unit, it also holds for the bare numbers that a store has. */
            .has_schema_unit = sum->has_unit_by_name};
        double reach = STANDARD_ERRORS * sum->error;
        lnt_submission_estimate(perf->submission, &metric, sum->sum, sum->sum - reach,
                                sum->sum + reach);
    }
    g_hash_table_remove_all(perf->by_event);
    g_ptr_array_set_size(perf->sums, 0);
    perf->has_intervals = perf->has_title = false;
}

/* The unit of a clock that is printed without one, or NULL. It counts nanoseconds, but old
 * versions, which have no JSON, print the two software clocks as milliseconds with six decimals. */
static const char *unit_of_clock(Count count)
{
    static LntPattern clock = {"^(?:(task|cpu)-clock|(?:duration|user|system)_time)(?:$|[:,;|\\t])",
                               NULL};
    g_auto(GStrv) match = count.unit && *count.unit ? NULL : lnt_pattern_match(&clock, count.event);
    if (!match)
        return NULL;
    return *match[1] && !count.is_json && count.value != floor(count.value) ? "ms" : "ns";
}

static void add_count(Perf *perf, Count count)
{
    perf->has_counts = true;
    Sum *sum = g_hash_table_lookup(perf->by_event, count.event);
    g_autofree char *event = NULL;
    if (sum && count.cgroup && g_strcmp0(sum->cgroup, count.cgroup) != 0) {
        count.event = event = g_strconcat(count.event, ",", count.cgroup, NULL);
        sum = g_hash_table_lookup(perf->by_event, count.event);
    }
    bool is_again = sum && strcmp(sum->first_part, count.part) == 0;
    if ((is_again && perf->has_title) || (sum && perf->has_intervals && !count.is_interval))
        return;
    if (is_again) {
        end_measurement(perf);
        sum = NULL;
    }
    perf->has_intervals |= count.is_interval;
    if (!sum) {
        sum = g_new(Sum, 1);
        *sum = (Sum){g_strdup(count.event), g_strdup(count.unit), g_strdup(count.part),
                     g_strdup(count.cgroup), .sum = NAN};
        g_ptr_array_add(perf->sums, sum);
        g_hash_table_insert(perf->by_event, sum->event, sum);
    }
    if (!isnan(count.value)) {
        const char *unit = sum->sum > 0 ? NULL : unit_of_clock(count);
        if (unit)
            lnt_text_replace(&sum->unit, g_strdup(unit));
        sum->has_unit_by_name |= unit != NULL;
        sum->error += count.value * count.error_percent / 100;
        sum->sum = isnan(sum->sum) ? count.value : sum->sum + count.value;
        sum->multiplexed |= count.running_percent < 100;
    }
}

/* perf prints counts with no decimals, two or six, so three digits after the last mark are a
 * group. NAN for "<not counted>" and "". */
static double parse_figure(const char *text, bool may_group)
{
    const char *mark = NULL;
    for (const char *at = text; *at; at++)
        mark = *at == '.' || *at == ',' ? at : mark;
    if (mark && may_group && strlen(mark + 1) == 3)
        mark = NULL;
    g_autoptr(GString) digits = g_string_new(NULL);
    for (; *text; text++) {
        if (g_ascii_isdigit(*text) || text == mark)
            g_string_append_c(digits, text == mark ? '.' : *text);
    }
    double value = NAN;
    return lnt_parse_number(digits->str, &value) ? value : NAN;
}

static void add_match(Perf *perf, char **match, bool may_group)
{
    g_autofree char *part = g_strconcat(match[GROUP_INTERVAL], match[GROUP_CPU], NULL);
    /* Older versions put the unit after the name: "task-clock (msec)". */
    const char *unit = strstr(match[0], " (msec)") ? "msec" : match[GROUP_UNIT];
    add_count(perf,
              (Count){match[GROUP_EVENT], unit, part, parse_figure(match[GROUP_VALUE], may_group),
                      parse_figure(match[GROUP_RUNNING], false), *match[GROUP_INTERVAL],
                      parse_figure(match[GROUP_ERROR], false), match[GROUP_CGROUP], false});
}

static void read_object(Perf *perf, const char *line)
{
    /* In a locale with a decimal comma, perf writes that into its JSON. Some versions also leave a
     * comma before the closing brace of an event that has no metric. */
    g_autofree char *text = g_strdup(line);
    for (char *comma = text; (comma = strchr(comma + 1, ','));) {
        if (g_ascii_isdigit(comma[-1]) && g_ascii_isdigit(comma[1]))
            *comma = '.';
        else if (comma[1 + strspn(comma + 1, " ")] == '}')
            *comma = ' ';
    }
    const char *rest = NULL;
    g_autoptr(LntTreePool) pool = lnt_tree_pool_new();
    const LntTree *object = lnt_json_parse(pool, text, strlen(text), &rest, NULL);
    const char *event = lnt_tree_get_text(object, "event");
    if (!event) {
        lnt_lines_pass_over(perf->input, GARBLED);
        return;
    }
    g_autoptr(GString) part = g_string_new(NULL);
    LNT_FOR_MEMBERS (member, object) {
        if (lnt_word_find(member->key, "interval cpu core cache cluster die socket node thread") &&
            lnt_tree_text(member->value))
            g_string_append_printf(part, "%s ", lnt_tree_text(member->value));
    }
    add_count(perf,
              (Count){event, lnt_tree_get_text(object, "unit"), part->str,
                      lnt_tree_get_number(object, "counter-value"),
                      lnt_tree_get_number(object, "pcnt-running"), lnt_tree_get(object, "interval"),
                      lnt_tree_get_number(object, "variance"), lnt_tree_get_text(object, "cgroup"),
                      true});
}

static bool is_object(const char *line)
{
    return line[0] == '{' && strstr(line, "\"counter-value\"");
}

static void add_seconds(Perf *perf, char **match)
{
    const char *metric = match[2][0] == 't'   ? "wall_time"
                         : match[2][0] == 'u' ? "user_time"
                                              : "sys_time";
    /* perf also has events of these names. If one was counted, it is not added twice. */
    if (!g_hash_table_contains(perf->by_event, metric))
        add_count(perf, (Count){metric, LNT_UNIT_SECONDS, "", parse_figure(match[1], false), NAN,
                                .error_percent = parse_figure(match[3], false)});
    perf->in_report = false;
}

static void read_line(char *line, gpointer data)
{
    Perf *perf = data;
    g_auto(GStrv) match = NULL;
    if (g_str_has_prefix(line, STARTED)) {
        end_measurement(perf);
        perf->time = perf->time == LNT_NO_TIME ? lnt_date_time(line + strlen(STARTED)) : perf->time;
    } else if (is_object(line)) {
        read_object(perf, line);
    } else if ((match = lnt_pattern_match(&title, line))) {
        if (!perf->has_intervals || perf->has_title)
            end_measurement(perf);
        /* The id of a process is another one each night. */
        const char *test = *match[1] ? match[1]
                           : strstr(match[2], " id '")
                               ? lnt_submission_distinct(perf->submission, UNNAMED_TEST, match[2])
                               : match[2];
        lnt_text_replace(&perf->test, g_strdup(test));
        perf->in_report = perf->has_title = true;
    } else if ((match = lnt_pattern_match(&seconds, line))) {
        add_seconds(perf, match);
    } else if (perf->in_report && (match = lnt_pattern_match(&plain, line))) {
        add_match(perf, match, true);
    } else if ((match = lnt_pattern_match(&separated, line))) {
        add_match(perf, match, false);
    } else if (lnt_pattern_test(&interval_title, line)) {
        if (perf->has_title)
            end_measurement(perf);
        perf->in_report = true;
    } else if (lnt_pattern_test(&signal_message, line)) {
        lnt_submission_crash(perf->submission, NULL);
    } else if (perf->has_counts && lnt_pattern_test(&start_of_count, line)) {
        lnt_lines_pass_over(perf->input, GARBLED);
    }
}

static bool is_result(char *line)
{
    return is_object(line) ||
           (strstr(line, "Performance counter") && lnt_pattern_test(&title, line)) ||
           (line[0] == '#' && lnt_pattern_test(&interval_title, line)) ||
           ((strchr(" <CSN0123456789", line[0]) || strchr(line, '-')) && strpbrk(line, ",;|\t") &&
            lnt_pattern_test(&separated, line));
}

static void read_file(LntInput *input)
{
    g_autoptr(LntSubmission) submission = lnt_submission_new(input, NULL, NULL);
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(free_sum);
    g_autoptr(GHashTable) by_event = g_hash_table_new(g_str_hash, g_str_equal);
    Perf perf = {.input = input,
                 .submission = submission,
                 .test = g_strdup(UNNAMED_TEST),
                 .time = LNT_NO_TIME,
                 .sums = sums,
                 .by_event = by_event};
    if (lnt_lines_read(input, read_line, &perf) && perf.has_counts) {
        end_measurement(&perf);
        lnt_submission_finish(submission, NULL, perf.time);
    } else {
        lnt_input_fail(input, "there are no counts in it");
    }
    g_free(perf.test);
}

const LntReader lnt_reader_perf_stat = {"perf-stat", read_file, .matches_line = is_result};
