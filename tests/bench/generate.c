/* Makes up a history of any size, for timing: 1% noise, six digits, a quarter of the binaries
 * rebuilt each night, and a step in one rebuild of a hundred. A longer history with the same
 * options starts with the shorter one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/text.h"

static int n_tests = 2000, n_nights = 200, n_samples = 3, n_metrics = 1, n_machines = 1;
static int seed = 1, first_night = 1, n_present;
static gboolean no_hashes;
static char *reports;

static const GOptionEntry OPTIONS[] = {
    {"tests", 0, 0, G_OPTION_ARG_INT, &n_tests, "default 2000", "N"},
    {"nights", 0, 0, G_OPTION_ARG_INT, &n_nights, "default 200", "N"},
    {"samples", 0, 0, G_OPTION_ARG_INT, &n_samples, "default 3", "N"},
    {"metrics", 0, 0, G_OPTION_ARG_INT, &n_metrics, "default 1, at most 5", "N"},
    {"machines", 0, 0, G_OPTION_ARG_INT, &n_machines, "default 1; m, m2, m3 and so on", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "default 1", "N"},
    {"first-night", 0, 0, G_OPTION_ARG_INT, &first_night, "write no earlier night", "N"},
    {"present", 0, 0, G_OPTION_ARG_INT, &n_present,
     "give each night about this many of the tests, drawn at random; default all", "N"},
    {"no-hashes", 0, 0, G_OPTION_ARG_NONE, &no_hashes, "leave the hashes out", NULL},
    {"reports", 0, 0, G_OPTION_ARG_FILENAME, &reports,
     "write LNT reports to FOLDER/MACHINE-NIGHT.json, not CSV to standard output", "FOLDER"},
    {0},
};

static const char *const METRICS[] = {"execution_time", "compile_time", "score", "mem_bytes",
                                      "code_size"};

typedef struct {
    char name[32], hash[33];
    double level[G_N_ELEMENTS(METRICS)];
} Test;

typedef struct {
    const char *machine;
    int number;
    double shift; /* of all tests */
    GRand *random;
    GString *text;
} Night;

/* Box and Muller, 1958. */
static double normal(GRand *random, double deviation)
{
    double radius = sqrt(-2 * log((g_rand_int(random) + 1.0) / 0x1p32));
    return deviation * radius * cos(2 * G_PI * g_rand_int(random) / 0x1p32);
}

static void rebuild(Test *test, GRand *random)
{
    for (size_t i = 0; i + 1 < sizeof test->hash; i++)
        test->hash[i] = "0123456789abcdef"[g_rand_int(random) % 16];
    for (int metric = 0; metric < n_metrics; metric++)
        test->level[metric] *= g_rand_double(random) < 0.01 ? exp(normal(random, 0.15)) : 1;
}

static void put_samples(const Night *night, double level, const char *between)
{
    double tonight = night->shift + normal(night->random, 0.007);
    for (int i = 0; i < n_samples; i++) {
        double value = level * exp(tonight + normal(night->random, 0.007));
        int exponent = (int)floor(log10(value)) - 5;
        lnt_decimal_to_double((LntDecimal){llround(value / exp10(exponent)), exponent}, &value);
        char number[LNT_NUMBER_TEXT_SIZE];
        g_string_append(night->text, i ? between : "");
        g_string_append(night->text, lnt_number_format(value, number));
    }
}

static void put_rows(const Night *night, const Test *test)
{
    for (int metric = 0; metric < n_metrics; metric++) {
        char start[128], end[64], between[sizeof start + sizeof end];
        snprintf(start, sizeof start, "%s,%d,%s,%s,", night->machine, night->number, test->name,
                 METRICS[metric]);
        snprintf(end, sizeof end, no_hashes ? "\n" : ",%s\n", test->hash);
        g_stpcpy(g_stpcpy(between, end), start);
        g_string_append(night->text, start);
        put_samples(night, test->level[metric], between);
        g_string_append(night->text, end);
    }
}

static void put_entry(const Night *night, const Test *test)
{
    g_string_append_printf(night->text, "%s\n{\"name\": \"%s\"", night->text->len ? "," : "",
                           test->name);
    if (!no_hashes)
        g_string_append_printf(night->text, ", \"hash\": \"%s\"", test->hash);
    for (int metric = 0; metric < n_metrics; metric++) {
        g_string_append_printf(night->text, ", \"%s\": [", METRICS[metric]);
        put_samples(night, test->level[metric], ", ");
        g_string_append_c(night->text, ']');
    }
    g_string_append_c(night->text, '}');
}

static bool write_night(const Night *night)
{
    if (!reports)
        return fwrite(night->text->str, 1, night->text->len, stdout) == night->text->len;
    g_autofree char *path =
        g_strdup_printf("%s/%s-%05d.json", reports, night->machine, night->number);
    g_autofree char *report =
        g_strdup_printf("{\"format_version\": \"2\", \"machine\": {\"name\": \"%s\"},\n"
                        "\"run\": {\"llvm_project_revision\": \"%d\"},\n\"tests\": [%s]}\n",
                        night->machine, night->number, night->text->str);
    return g_mkdir_with_parents(reports, 0777) == 0 && g_file_set_contents(path, report, -1, NULL);
}

static bool write_machine(int index)
{
    g_autofree char *machine = index ? g_strdup_printf("m%d", index + 1) : g_strdup("m");
    g_autoptr(GRand) random =
        g_rand_new_with_seed_array((guint32[]){(guint32)seed, (guint32)index}, 2);
    g_autofree Test *tests = g_new0(Test, (gsize)n_tests);
    for (int i = 0; i < n_tests; i++) {
        snprintf(tests[i].name, sizeof tests[i].name, "suite%d/test%d", i % 40, i);
        for (int metric = 0; metric < n_metrics; metric++)
            tests[i].level[metric] = exp(normal(random, 1.5));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (int number = 1; number <= n_nights; number++) {
        /* The noise has a generator of its own, so that nights can be left out. */
        g_autoptr(GRand) noise = g_rand_new_with_seed(g_rand_int(random));
        Night night = {machine, number, normal(noise, 0.005), noise, g_string_truncate(text, 0)};
        for (int i = 0; i < n_tests; i++) {
            if (number == 1 || g_rand_double(random) < 0.25)
                rebuild(&tests[i], random);
            if (number >= first_night &&
                (!n_present || g_rand_int_range(noise, 0, n_tests) < n_present))
                (reports ? put_entry : put_rows)(&night, &tests[i]);
        }
        if (number >= first_night && !write_night(&night))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("- print a made-up history");
    g_option_context_add_main_entries(context, OPTIONS, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc > 1 || n_tests < 1 ||
        n_metrics > (int)G_N_ELEMENTS(METRICS)) {
        fputs("generate: see --help\n", stderr);
        return EXIT_FAILURE;
    }
    if (!reports)
        printf("machine,revision,test,metric,value%s\n", no_hashes ? "" : ",hash");
    for (int machine = 0; machine < n_machines; machine++) {
        if (!write_machine(machine)) {
            perror("generate");
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
