#include "post/commands/fleet/options.h"

#include "post/commands/fleet/support/times.h"
#include "post/support/text.h"

#include <getopt.h>
#include <stddef.h>
#include <string.h>

#define SEE_HELP "Run 'iflame-fleet --help' for the commands and options."
#define DEFAULT_RETRY_NS (60 * NS_PER_SECOND)
/* Whoever pulls is waiting. A pusher's next round tries again anyway, and looks for new traces first. */
#define SHORT_RETRY_NS (5 * NS_PER_SECOND)

enum { FIRST_CODE = 1000, BOTH = FLEET_PUSH | FLEET_PULL };

struct parser {
    struct fleet_options *options;
    const char *name; /* of the option at hand */
    int64_t now;
    struct label *labels; /* of --tag or --where, with room for every argument */
    size_t label_count;
    struct error *error;
};

static bool take_text(struct parser *parser, void *place, const char *value)
{
    *(const char **)place = value;
    return *value || fail(parser->error, SEE_HELP, "--%s cannot be empty", parser->name);
}

static bool take_label(struct parser *parser, void *place, const char *value)
{
    const char *equals = strchr(value, '=');
    if (!equals || equals == value)
        return fail(parser->error, "Write it as KEY=VALUE.", "--%s cannot be '%s'", parser->name, value);
    const char *key = arena_print(&parser->options->arena, "%.*s", (int)(equals - value), value);
    parser->labels[parser->label_count++] = (struct label){key, equals + 1};
    *(struct label_set *)place = (struct label_set){parser->labels, parser->label_count};
    return true;
}

static bool take_duration(struct parser *parser, void *place, const char *value)
{
    return parse_duration(strcmp(value, "0") == 0 ? "0s" : value, place) ||
           fail(parser->error, "Give a number and its unit, such as 500ms, 10s, 5m or 1h.",
                "--%s cannot be '%s'", parser->name, value);
}

static bool take_period(struct parser *parser, void *place, const char *value)
{
    return take_duration(parser, place, value) &&
           (*(int64_t *)place > 0 ||
            fail(parser->error, "Leave it out to push once.", "--every cannot be zero"));
}

static bool take_moment(struct parser *parser, void *place, const char *value)
{
    struct selection *selection = &parser->options->pull.selection;
    *(place == &selection->from ? &selection->has_from : &selection->has_to) = true;
    if (parse_moment(value, parser->now, place))
        return true;
    if (strspn(value + (*value == '@'), "0123456789") > strlen("1714564800"))
        return fail(parser->error, "Write it in seconds, as 1714564800 or 1714564800.250.",
                    "--%s cannot be '%s': a Unix time is in seconds, and this has too many digits",
                    parser->name, value);
    return fail(parser->error, "Write it like -2h, now, 2024-05-01, 2024-05-01T12:00:00Z or @1714564800.",
                "--%s cannot be '%s'", parser->name, value);
}

#define AT(member) offsetof(struct fleet_options, member)

static const struct rule {
    const char *name, *value;
    int commands;
    bool (*take)(struct parser *parser, void *place, const char *value);
    size_t offset;
    const char *help;
} rules[] = {
    {"url", "URL", BOTH, take_text, AT(influx.http.url), "the server, such as https://HOST:8086"},
    {"db", "NAME", BOTH, take_text, AT(influx.database), "the database"},
    {"credentials", "FILE", BOTH, take_text, AT(credentials_file), "take the variables below from this file"},
    {"ca-file", "FILE", BOTH, take_text, AT(influx.http.ca_file),
     "trust these certificates, not the system's"},
    {"retry-for", "DURATION", BOTH, take_duration, AT(influx.retry_ns), "how long to wait for the server"},
    {"tag", "KEY=VALUE", FLEET_PUSH, take_label, AT(push.tags), "add a tag"},
    {"every", "DURATION", FLEET_PUSH, take_period, AT(push.period_ns),
     "keep sending what is new, until stopped"},
    {"where", "KEY=VALUE", FLEET_PULL, take_label, AT(pull.selection.tags), "only points with this tag"},
    {"from", "TIME", FLEET_PULL, take_moment, AT(pull.selection.from), "such as -2h or 2024-05-01T12:00Z"},
    {"to", "TIME", FLEET_PULL, take_moment, AT(pull.selection.to), "only points before this time"},
    {"layout", "LAYOUT", FLEET_PULL, take_text, AT(pull.layout), "whose data to read"},
    {"output", "FILE", FLEET_PULL, take_text, AT(pull.output), "or -o: the trace to write"},
    {"help", NULL, FLEET_HELP, NULL, 0, NULL},
    {"version", NULL, FLEET_VERSION, NULL, 0, NULL},
};

void fleet_print_help(FILE *out)
{
    static const char *const headings[] = {[BOTH] = "Both", [FLEET_PUSH] = "push", [FLEET_PULL] = "pull"};
    fputs("Usage: iflame-fleet push TRACE|FOLDER... --url URL --db NAME [OPTION...]\n"
          "  or:  iflame-fleet pull --url URL --db NAME -o FILE [OPTION...]\n"
          "Send traces to InfluxDB, and fetch their sum as one trace.\n",
          out);
    for (const struct rule *rule = rules; rule->take; rule++) {
        if (rule == rules || rule->commands != rule[-1].commands)
            fprintf(out, "\n%s:\n", headings[rule->commands]);
        fprintf(out, "  --%s %-*s%s\n", rule->name, 21 - (int)strlen(rule->name), rule->value, rule->help);
    }
    fputs("\nOther:\n"
          "  --help                  show this help\n"
          "  --version               show the version\n"
          "\nLAYOUT is one of: iflame, statsd-jvm-profiler.\n"
          "Credentials come from INFLUX_USERNAME and INFLUX_PASSWORD, or INFLUX_TOKEN.\n"
          "See iflame-fleet(1).\n",
          out);
}

/* A tag's value may be any URL. */
static bool blank_secrets(int argc, char **argv)
{
    bool found = false;
    for (int i = 1; i < argc; i++) {
        const char *scheme = strstr(argv[i], "://"), *equals = strchr(argv[i], '=');
        bool is_label = scheme && equals && equals < scheme && !starts_with(argv[i], "--u");
        if (scheme && !is_label && strpbrk(scheme, "@?")) {
            memset(argv[i], 'x', strlen(argv[i]));
            found = true;
        }
    }
    return found;
}

/* What follows an unknown option's name may be a password. */
static bool refuse_option(const char *word, int code, struct error *error)
{
    if (code == '?' && optopt > 0 && optopt < FIRST_CODE)
        return fail(error, SEE_HELP, "'-%c' is not an option", optopt);
    const char *what = code == ':' ? "needs a value" : optopt ? "takes no value" : "is not an option";
    return fail(error, SEE_HELP, "'%.*s' %s", (int)strcspn(word, "="), word, what);
}

/* Notes in `given` which rules were used. */
static bool take_options(struct parser *parser, int argc, char **argv, bool *given)
{
    struct option known[COUNT_OF(rules) + 1] = {0};
    int output_code = 0;
    for (int i = 0; i < (int)COUNT_OF(rules); i++) {
        known[i] = (struct option){rules[i].name, rules[i].value ? required_argument : no_argument, NULL,
                                   FIRST_CODE + i};
        output_code = rules[i].offset == AT(pull.output) ? known[i].val : output_code;
    }
    for (int code; (code = getopt_long(argc, argv, ":o:", known, NULL)) != -1;) {
        if (code == ':' || code == '?')
            return refuse_option(argv[optind - 1], code, parser->error);
        const struct rule *rule = &rules[(code == 'o' ? output_code : code) - FIRST_CODE];
        if (!rule->take) {
            parser->options->command = (enum fleet_command)rule->commands;
            return true;
        }
        given[rule - rules] = true;
        parser->name = rule->name;
        if (!rule->take(parser, (char *)parser->options + rule->offset, optarg))
            return false;
    }
    return true;
}

static bool take_command(struct fleet_options *options, char **words, int count, const bool *given,
                         struct error *error)
{
    if (count == 0)
        return fail(error, SEE_HELP, "a command is missing");
    if (strcmp(words[0], "push") != 0 && strcmp(words[0], "pull") != 0)
        return fail(error, SEE_HELP, "there is no command '%s'", words[0]);
    options->command = strcmp(words[0], "push") == 0 ? FLEET_PUSH : FLEET_PULL;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (given[i] && !(rules[i].commands & (int)options->command))
            return fail(error, SEE_HELP, "%s does not take --%s", words[0], rules[i].name);
    options->push.paths = words + 1;
    options->push.path_count = (size_t)count - 1;
    return true;
}

static bool check_needs(const struct fleet_options *options, struct error *error)
{
    const struct selection *selection = &options->pull.selection;
    if (!options->influx.http.url)
        return fail(error, "Add --url https://HOST:8086. There is no default.", "the server is not named");
    if (!options->influx.database)
        return fail(error, "Add --db NAME.", "the database is not named");
    if (options->command == FLEET_PUSH)
        return options->push.path_count > 0 ||
               fail(error, "Name traces, or folders of them.", "there is nothing to push");
    if (options->push.path_count > 0)
        return fail(error, "Name the output with -o.", "'%s' is one argument too many",
                    options->push.paths[0]);
    if (selection->has_from && selection->has_to && selection->from >= selection->to)
        return fail(error, "Swap them: -2h is before -1h.", "--from %s is not before --to %s",
                    format_moment(selection->from).text, format_moment(selection->to).text);
    return options->pull.output || fail(error, "Add -o FILE.", "the trace needs a file to go to");
}

bool fleet_options_parse(struct fleet_options *options, int argc, char **argv, struct error *error)
{
    if (blank_secrets(argc, argv))
        return fail(error, CREDENTIALS_REMEDY,
                    "a URL cannot hold a user, a password or a query, since others can see a command line");
    struct parser parser = {
        .options = options,
        .now = unix_ns(),
        .labels = arena_allocate(&options->arena, (size_t)argc, sizeof(struct label)),
        .error = error,
    };
    bool given[COUNT_OF(rules)] = {0};
    options->influx.retry_ns = -1;
    if (!take_options(&parser, argc, argv, given))
        return false;
    if (options->command)
        return true;
    if (!take_command(options, argv + optind, argc - optind, given, error))
        return false;
    bool is_hurried = options->command == FLEET_PULL || options->push.period_ns;
    if (options->influx.retry_ns < 0)
        options->influx.retry_ns = is_hurried ? SHORT_RETRY_NS : DEFAULT_RETRY_NS;
    return check_needs(options, error);
}
