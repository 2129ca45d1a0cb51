#include "ingest/csv/choice.h"

#include <string.h>

#include "ingest/csv/runs.h"
#include "ingest/parse.h"

#define ROLES "test value revision time machine branch metric unit status hash ignore"
#define USAGE                                                                                      \
    LNT_HINT "write it as test=A+B,value=C:ms,revision=D; it also takes time, machine, branch, "   \
             "metric, unit, status, hash and ignore"

static bool is_role(char **term, const char *roles)
{
    return lnt_word_find(term[0], roles);
}

bool lnt_choice_has(const LntColumnChoice *choice, const char *role)
{
    LNT_FOR_EACH_POINTER (char *, term, choice->terms) {
        if (is_role(term, role))
            return true;
    }
    return false;
}

LntColumnChoice lnt_choice_parse(LntInput *input)
{
    LntColumnChoice choice = {g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
                              lnt_array_new(int), lnt_array_new(LntChosenValue)};
    const char *text = input->call->options->columns;
    /* A heading may have a comma in it, so only one before a role ends a term. */
    g_auto(GStrv) terms =
        text ? g_regex_split_simple(",(?= *\\w+ *=)", text, G_REGEX_RAW, 0) : NULL;
    for (char **each = terms; each && *each; each++) {
        g_auto(GStrv) term = g_strsplit(*each, "=", 2);
        if (!term[0] || !term[1] || !is_role(term, ROLES) || !*g_strstrip(term[1]))
            lnt_input_fail(input, "--columns cannot take '%s'" USAGE, *each);
        else if (!is_role(term, "value ignore") && lnt_choice_has(&choice, term[0]))
            lnt_input_fail(input, "--columns names '%s' twice" USAGE, term[0]);
        else {
            lnt_text_replace(&term[0], g_strstrip(g_ascii_strdown(term[0], -1)));
            g_ptr_array_add(choice.terms, g_steal_pointer(&term));
        }
    }
    return choice;
}

void lnt_choice_clear(LntColumnChoice *choice)
{
    g_ptr_array_unref(choice->terms);
    g_array_unref(choice->tests);
    g_array_unref(choice->values);
}

/* The column with that heading, else with that heading in another letter case, else with that
 * number from 1; or -1. */
static int find_column(char **header, const char *name)
{
    int (*const comparisons[])(const char *, const char *) = {strcmp, g_ascii_strcasecmp};
    for (size_t i = 0; *name && i < G_N_ELEMENTS(comparisons); i++) {
        for (int column = 0; header[column]; column++) {
            if (comparisons[i](header[column], name) == 0)
                return column;
        }
    }
    guint64 number = 0;
    bool is_number =
        *header && g_ascii_string_to_unsigned(name, 10, 1, g_strv_length(header), &number, NULL);
    return is_number ? (int)number - 1 : -1;
}

/* The names in a term, and its unit. A heading with a "+" or ":" in it is taken whole. */
static char **split_term(char **term, char **header, const char **unit)
{
    bool is_whole = find_column(header, term[1]) >= 0;
    const char *colon = !is_whole && is_role(term, "value") ? strrchr(term[1], ':') : NULL;
    *unit = colon && colon[1] ? g_intern_string(colon + 1) : NULL;
    g_autofree char *text = g_strndup(term[1], colon ? (gsize)(colon - term[1]) : strlen(term[1]));
    char **names = !is_whole && is_role(term, "test ignore") ? g_strsplit(text, "+", -1)
                                                             : g_strdupv((char *[]){text, NULL});
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

char *lnt_choice_missing(const LntColumnChoice *choice, char **header)
{
    LNT_FOR_EACH_POINTER (char *, term, choice->terms) {
        const char *unit = NULL;
        g_auto(GStrv) names = split_term(term, header, &unit);
        for (char **name = names; *name; name++) {
            if (find_column(header, *name) < 0)
                return g_strdup(*name);
        }
    }
    return NULL;
}

bool lnt_choice_fits(const LntHeaderCandidate *candidate)
{
    g_autofree char *missing = lnt_choice_missing(candidate->data, candidate->cells);
    return !missing && *candidate->below;
}

/* Gives a column a role's name as its heading, which no other column may then have. */
static void give_role(LntCsvTable *table, int column, const char *role)
{
    for (char **heading = table->header; *heading; heading++) {
        /* A column "date" would take the place of the time that was asked for. */
        if (lnt_word_find(*heading, g_str_equal(role, "time") ? "time date" : role))
            **heading = '\0';
    }
    lnt_text_replace(&table->header[column], g_strdup(role));
}

void lnt_choice_apply(LntColumnChoice *choice, LntCsvTable *table)
{
    LNT_FOR_EACH_POINTER (char *, term, choice->terms) {
        const char *unit = NULL;
        g_auto(GStrv) names = split_term(term, table->written, &unit);
        for (char **name = names; *name; name++) {
            int column = find_column(table->written, *name);
            if (is_role(term, "test"))
                g_array_append_val(choice->tests, column);
            if (is_role(term, "value"))
                g_array_append_vals(choice->values, &(LntChosenValue){column, unit}, 1);
            if (!is_role(term, "test value ignore"))
                give_role(table, column, term[0]);
            else if (g_str_equal(table->header[column], table->written[column]))
                *table->header[column] = '\0';
        }
    }
}

char *lnt_choice_name(char **header, int column)
{
    const char *heading = header[column];
    bool is_plain = find_column(header, heading) == column && !strpbrk(heading, "+=:'\\");
    for (const char *each = heading; *each; each++)
        is_plain &= !g_ascii_iscntrl(*each);
    return is_plain && g_utf8_validate(heading, -1, NULL) ? g_strdup(heading)
                                                          : g_strdup_printf("%d", column + 1);
}

static void append_column(GString *text, const char *before, char **header, int column)
{
    g_autofree char *name = lnt_choice_name(header, column);
    g_string_append(g_string_append(text, before), name);
}

/* Of the columns that tell rows apart, the one that names machines, as "host_tag" does; or -1. In
 * the tests' names, it would make each machine's tests missing from the runs of the others. */
static int find_machines(const LntColumnChoice *choice, char **header, const GArray *tests)
{
    if (tests->len < 2 || (choice && lnt_choice_has(choice, "machine")) ||
        lnt_header_find(header, LNT_MACHINE_NAMES) >= 0)
        return -1;
    LNT_FOR_EACH (const int, column, tests) {
        g_auto(GStrv) words = lnt_name_words(header[*column]);
        if (lnt_header_find(words, LNT_MACHINE_NAMES " runner") >= 0)
            return *column;
    }
    return -1;
}

char *lnt_choice_format(const LntColumnChoice *choice, char **header, const GArray *tests,
                        const GArray *values, int revision)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int machine = find_machines(choice, header, tests);
    LNT_FOR_EACH (const int, column, tests) {
        if (*column != machine)
            append_column(text, text->len ? "+" : ",test=", header, *column);
    }
    LNT_FOR_EACH (const LntChosenValue, value, values) {
        append_column(text, ",value=", header, value->column);
        if (value->unit)
            g_string_append_printf(text, ":%s", value->unit);
    }
    if (machine >= 0)
        append_column(text, ",machine=", header, machine);
    if (revision >= 0 && !(choice && lnt_choice_has(choice, "revision")))
        append_column(text, ",revision=", header, revision);
    for (guint i = 0; choice && i < choice->terms->len; i++) {
        char **term = choice->terms->pdata[i];
        if (!is_role(term, "test value"))
            g_string_append_printf(text, ",%s=%s", term[0], term[1]);
    }
    const char *terms = text->str + (text->len > 0);
    bool is_safe = !terms[strspn(terms, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./")];
    g_autofree char *quoted = is_safe ? g_strdup(terms) : g_shell_quote(terms);
    return g_strconcat("--columns ", quoted, NULL);
}
