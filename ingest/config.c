#include "ingest/config.h"

#include <string.h>

#include "ingest/input.h"
#include "ingest/parse.h"
#include "ingest/recipe.h"

#define RULE_KEYS "min_change, confidence, better and follows_hash"
#define CONTINUE_HINT LNT_HINT "to continue a command, end the line before with a backslash"

typedef struct {
    const char *path;
    LntSettings *settings;
    GKeyFile *file;
} Config;

/* Cuts off a comment: a '#' or ';' with space on both sides. */
static void cut_comment(char *line)
{
    for (char *mark = line; (mark = strpbrk(mark, "#;")); mark++) {
        bool is_list = *mark == ';' && strchr(mark, '@'); /* it separates mail addresses */
        if (mark == line ||
            (g_ascii_isspace(mark[-1]) && !is_list && (g_ascii_isspace(mark[1]) || !mark[1]))) {
            *mark = '\0';
            return;
        }
    }
}

/* The key of a line "key = value" whose value is taken as it stands; else NULL. */
static char *verbatim_key(const char *line)
{
    g_autofree char *key = g_strstrip(g_ascii_strdown(line, (gssize)strcspn(line, "=")));
    return strchr(line, '=') && lnt_recipe_key_is_verbatim(key) ? g_steal_pointer(&key) : NULL;
}

/* Joins to a line those that follow it, for as long as it ends with a backslash. They become empty,
 * so that the lines keep their numbers. */
static void join_continued(char **line)
{
    for (char **next = line + 1; *next && g_str_has_suffix(*line, "\\"); next++) {
        (*line)[strlen(*line) - 1] = '\0';
        lnt_text_replace(line, g_strconcat(g_strchomp(*line), " ", g_strstrip(*next), NULL));
        **next = '\0';
    }
}

/* GKeyFile is strict and does not give line numbers, so each line is cleaned and checked first.
 * Keys above the first section belong to [general]. */
static GKeyFile *parse(const char *text, GError **error)
{
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, LNT_NO_BREAK_SPACE, " ", 0);
    g_auto(GStrv) lines = g_strsplit_set(spaced->str, strchr(text, '\n') ? "\n" : "\r", -1);
    g_autoptr(GString) plain = g_string_new("[general]\n");
    g_autoptr(GHashTable) commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *section = "";
    bool follows_command = false;
    for (guint i = 0; lines[i]; i++) {
        g_autofree char *key = verbatim_key(g_strstrip(lines[i]));
        if (key)
            join_continued(&lines[i]);
        else
            cut_comment(lines[i]);
        char *line = lines[i];
        section = line[0] == '[' ? line : section;
        /* GKeyFile would keep only the last, and so drop a benchmark without a word. */
        if (key && !g_hash_table_add(commands, g_strconcat(section, key, NULL)))
            return lnt_fail_null(error, "line %u: %s has a second '%s'", i + 1, section, key);
        if (!*g_strchomp(line))
            continue;
        if (!g_utf8_validate(line, -1, NULL))
            return lnt_fail_null(
                error, "line %u is not UTF-8 text" LNT_HINT "save the file as UTF-8", i + 1);
        size_t name_length = line[0] == '[' ? strcspn(line + 1, "[]") : strcspn(line, "=[]");
        if (line[0] == '[' && strcmp(line + 1 + name_length, "]") != 0)
            return lnt_fail_null(error,
                                 "line %u: '%s' is not a section" LNT_HINT
                                 "write [test PATTERN], with '?' for a bracket in a name",
                                 i + 1, line);
        if (line[0] != '[' && line[name_length] != '=')
            return lnt_fail_null(error, "line %u: '%s' is not of the form key = value%s", i + 1,
                                 line, follows_command ? CONTINUE_HINT : "");
        follows_command = key;
        g_string_append_printf(plain, "%s\n", line);
    }
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_data(file, plain->str, plain->len, G_KEY_FILE_NONE, error))
        return NULL;
    return g_steal_pointer(&file);
}

/* Reads "5%" or "0.05" as 0.05. A number without a percent sign is not scaled. */
static bool parse_fraction(const char *text, double *fraction, bool *is_percent)
{
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    *is_percent = g_str_has_suffix(number, "%");
    if (*is_percent)
        number[strlen(number) - 1] = '\0';
    if (!lnt_parse_number(g_strchomp(number), fraction))
        return false;
    if (*is_percent)
        *fraction = lnt_unit_convert(&(LntUnit){NULL, 1, 100}, *fraction);
    return *fraction >= 0;
}

/* Reads "1 ms" or "4KiB". A unit that converts to nothing else could be a slip, such as "5 pct", so
 * only times and sizes are taken. */
static bool parse_amount(const char *text, LntRule *rule)
{
    size_t length = strspn(text, G_CSET_DIGITS ".,");
    g_autofree char *number = g_strdelimit(g_strndup(text, length), ",", '.');
    LntUnit unit = lnt_unit_parse(text + length + strspn(text + length, " "));
    double amount = 0;
    if (!lnt_parse_number(number, &amount) ||
        !(lnt_unit_is_time(unit.base) || unit.base == lnt_unit_parse("B").base))
        return false;
    rule->min_amount = lnt_unit_convert(&unit, amount);
    rule->amount_unit = unit.base;
    return true;
}

static bool set_rule(LntRule *rule, const char *key, const char *value, const char *keys,
                     GError **error)
{
    bool is_percent = false, follows = false;
    if (lnt_word_find(key, "min_change"))
        return parse_amount(value, rule) ||
               (parse_fraction(value, &rule->min_change, &is_percent) &&
                (is_percent || rule->min_change < 1)) ||
               lnt_fail(
                   error,
                   "%s is '%s', not a percentage, a fraction below 1, a time or a size" LNT_HINT
                   "write 5%%, 0.05, 1 ms or 4 KiB",
                   key, value);
    if (lnt_word_find(key, "confidence"))
        return (parse_fraction(value, &rule->confidence, &is_percent) && rule->confidence > 0 &&
                rule->confidence < 1) ||
               lnt_fail(error,
                        "%s is '%s', not a probability between 0 and 1" LNT_HINT
                        "write 95%% or 0.95",
                        key, value);
    if (lnt_word_find(key, "better"))
        return (*value && lnt_parse_better(value, &rule->better)) ||
               lnt_fail(error, "%s is '%s', not lower or higher", key, value);
    if (!lnt_word_find(key, "follows_hash"))
        return lnt_fail(error, "unknown key '%s'" LNT_HINT "this section takes %s", key, keys);
    if (!*value || !lnt_parse_flag(value, &follows))
        return lnt_fail(error, "%s is '%s', not yes or no", key, value);
    rule->follows_hash = follows ? LNT_FOLLOWS_HASH_YES : LNT_FOLLOWS_HASH_NO;
    return true;
}

static bool set_text(char **setting, const char *value)
{
    lnt_text_replace(setting, *value ? g_strdup(value) : NULL);
    return true;
}

static bool set_general(const Config *config, LntRule *rule, const char *key, const char *value,
                        GError **error)
{
    if (lnt_word_find(key, "commit_url"))
        return set_text(&config->settings->commit_url, value);
    if (lnt_word_find(key, "branch"))
        return set_text(&config->settings->branch, value);
    if (!lnt_word_find(key, "repository"))
        return set_rule(rule, key, value, "repository, branch, commit_url, " RULE_KEYS, error);
    bool at_home = g_str_has_prefix(value, "~/");
    g_autofree char *folder =
        at_home ? g_strdup(g_get_home_dir()) : g_path_get_dirname(config->path);
    g_autofree char *joined = g_build_filename(folder, value + at_home, NULL);
    return set_text(&config->settings->repository,
                    !*value || g_path_is_absolute(value) ? value : joined);
}

static bool set_wait(LntSettings *settings, const char *value, GError **error)
{
    enum { MOST_DAYS = 365 };
    guint64 days = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 0, MOST_DAYS, &days, NULL))
        return lnt_fail(error,
                        "wait_days '%s' is not a whole number from 0 to %d" LNT_HINT
                        "0 mails every finding at once",
                        value, MOST_DAYS);
    settings->mail_wait_days = (guint)days;
    return true;
}

static bool set_mail(LntSettings *settings, const char *key, const char *value, GError **error)
{
    if (lnt_word_find(key, "to"))
        return set_text(&settings->mail_to, value);
    if (lnt_word_find(key, "sender"))
        return set_text(&settings->mail_sender, value);
    if (lnt_word_find(key, "wait_days"))
        return set_wait(settings, value, error);
    return lnt_fail(error,
                    "unknown key '%s'" LNT_HINT "this section takes to, sender and wait_days", key);
}

/* The rule of "test PATTERN", "metric PATTERN" or "test PATTERN metric PATTERN"; else NULL. */
static LntRule *add_rule(LntSettings *settings, const char *section)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("(?:^|\\s)(test(?<=^test)|metric)\\s", section, G_REGEX_CASELESS, 0);
    guint count = g_strv_length(parts); /* "", then a word and its pattern, once or twice */
    if ((count != 3 && count != 5) || *parts[0] || (count == 5 && !lnt_word_find(parts[1], "test")))
        return NULL;
    const char *first = lnt_unquote(parts[2]);
    if (count == 5)
        return lnt_settings_add_rule(settings, first, lnt_unquote(parts[4]));
    bool is_test = lnt_word_find(parts[1], "test");
    return lnt_settings_add_rule(settings, is_test ? first : NULL, is_test ? NULL : first);
}

static bool read_recipe_section(const Config *config, const char *section, const char *name,
                                char **keys, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *keys; keys++) {
        g_autofree char *raw = g_key_file_get_value(config->file, section, *keys, NULL);
        g_strv_builder_add_many(builder, *keys,
                                lnt_recipe_key_is_verbatim(*keys) ? raw : lnt_unquote(raw), NULL);
    }
    g_auto(GStrv) pairs = g_strv_builder_end(builder);
    if (lnt_recipe_read_section(&config->settings->recipe, name, pairs, error))
        return true;
    g_prefix_error(error, "[%s]: ", name);
    return false;
}

static bool read_section(const Config *config, const char *section, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(section));
    g_auto(GStrv) keys = g_key_file_get_keys(config->file, section, NULL, NULL);
    if (lnt_recipe_has_section(name))
        return read_recipe_section(config, section, name, keys, error);
    bool is_general = lnt_word_find(name, "general"), is_mail = lnt_word_find(name, "mail");
    if (is_general && !*keys)
        return true;
    LntRule *rule = is_general ? lnt_settings_add_rule(config->settings, NULL, NULL)
                    : is_mail  ? NULL
                               : add_rule(config->settings, name);
    if (!rule && !is_mail)
        return lnt_fail(error,
                        "unknown section [%s]" LNT_HINT
                        "there are [general], [build], [benchmark NAME], [machine NAME], [mail], "
                        "[test PATTERN], "
                        "[metric PATTERN] and [test PATTERN metric PATTERN]",
                        name);
    for (char **key = keys; *key; key++) {
        g_autofree char *raw = g_key_file_get_value(config->file, section, *key, NULL);
        const char *value = lnt_unquote(raw);
        bool ok = !rule        ? set_mail(config->settings, *key, value, error)
                  : is_general ? set_general(config, rule, *key, value, error)
                               : set_rule(rule, *key, value, RULE_KEYS, error);
        if (!ok) {
            g_prefix_error(error, "[%s]: ", name);
            return false;
        }
    }
    return true;
}

/* [general] is read first wherever it stands, since later rules win. */
static bool read_sections(const Config *config, GError **error)
{
    g_auto(GStrv) sections = g_key_file_get_groups(config->file, NULL);
    for (int pass = 0; pass < 2; pass++) {
        for (char **section = sections; *section; section++) {
            bool is_due = (lnt_word_find(*section, "general") != 0) == (pass == 0);
            if (is_due && !read_section(config, *section, error))
                return false;
        }
    }
    return true;
}

bool lnt_config_read(const char *path, LntSettings *settings, GError **error)
{
    g_autoptr(LntInput) input = lnt_input_open(path);
    const GString *text = lnt_input_text(input, LNT_MAX_SETTINGS_MIB);
    g_autoptr(GKeyFile) file = text ? parse(text->str, &input->error) : NULL;
    return (file && read_sections(&(Config){path, settings, file}, &input->error)) ||
           lnt_fail(error, "cannot read configuration '%s': %s", path, input->error->message);
}
