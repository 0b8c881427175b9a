/* iflame-ctl: pauses, resumes, saves and shows the recording of a running program. */
#include "post/commands/command.h"
#include "post/commands/ctl/control.h"
#include "post/commands/ctl/serve.h"
#include "post/commands/output.h"
#include "post/support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEE_HELP "Run 'iflame-ctl --help' for the commands."

enum { PORT_OPTION = 1000, HEAP_OPTION, HELP_OPTION, VERSION_OPTION };

struct request {
    const char *trace;
    const char *output;
    const char *port;
    const char *heap;
};

static bool pause_recording(const struct request *request, struct error *error)
{
    return control_set_paused(request->trace, 0, true, error);
}

static bool resume_recording(const struct request *request, struct error *error)
{
    return control_set_paused(request->trace, 0, false, error);
}

static bool is_in_use(const char *path)
{
    struct stat file;
    struct control_status status = {0};
    SCOPED(error_deinit) struct error ignored = {0};
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
        control_read_status(path, &status, &ignored);
    free(status.threads);
    return status.running;
}

static bool save_snapshot(const struct request *request, struct error *error)
{
    const char *path = request->output && strcmp(request->output, "-") != 0 ? request->output : NULL;
    if (!request->output || !*request->output || (!path && isatty(STDOUT_FILENO)))
        return fail(error, "Add -o FILE.", "a snapshot needs a file to go to");
    if (!output_check_spares(path, request->trace, error))
        return false;
    if (path && is_in_use(path))
        return fail(error, "Choose another output.", "%s: a running program is recording into it", path);
    /* Like the trace, it holds addresses and arguments. */
    umask(S_IRWXG | S_IRWXO);
    struct output output;
    return output_open(&output, path, error) &&
           output_close(&output, control_snapshot(request->trace, output.stream, error), error);
}

static bool serve_viewer(const struct request *request, struct error *error)
{
    const char *text = request->port ? request->port : "0";
    char *end;
    unsigned long port = strtoul(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || port > UINT16_MAX)
        return fail(error, "Give a number up to 65535, or 0 for any free port.", "--port cannot be '%s'",
                    text);
    if (request->heap && !*request->heap)
        return fail(error, "'iflame-report --info' lists the heaps.", "--heap cannot be empty");
#ifdef IFLAME_SERVE
    return serve(&(struct served){request->trace, request->heap}, (unsigned)port, error);
#else
    return fail(error, "Install libmicrohttpd-dev and build iflame again, or use 'iflame-report --html'.",
                "this iflame-ctl was built without its web server");
#endif
}

static const struct command {
    const char *name, *arguments, *help;
    bool (*run)(const struct request *request, struct error *error);
    bool takes_output, serves;
} commands[] = {
    {"pause", "[TRACE]", "stop recording, in all threads", pause_recording, false, false},
    {"resume", "[TRACE]", "go on recording", resume_recording, false, false},
    {"snapshot", "[TRACE] -o FILE", "save the trace so far", save_snapshot, true, false},
    {"serve", "[TRACE] [--port N] [--heap NAME]", "show it live in a browser", serve_viewer, false, true},
};

static void print_help(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "%s iflame-ctl %-9s%-34s%s\n", i ? "  or: " : "Usage:", commands[i].name,
                commands[i].arguments, commands[i].help);
    fputs("Control the recording of a running program. TRACE is its file: trace.bin by default.\n"
          "\nsnapshot:\n"
          "  -o, --output FILE  the file to write, or - for standard output\n"
          "\nserve:\n"
          "  --port N           the port on 127.0.0.1; by default any free one\n"
          "  --heap NAME        weigh memory in a heap that the program declared\n"
          "\nOther:\n"
          "  --help             show this help\n"
          "  --version          show the version\n"
          "\nSee iflame-ctl(1).\n",
          out);
}

static bool run_command(struct request *request, char **words, int count, struct error *error)
{
    if (count == 0)
        return fail(error, SEE_HELP, "a command is missing");
    if (count > 2)
        return fail(error, "Run it once for each trace.", "'%s' is one argument too many", words[2]);
    request->trace = count > 1 ? words[1] : "trace.bin";
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
        if (strcmp(words[0], command->name) != 0)
            continue;
        if ((request->output && !command->takes_output) ||
            ((request->port || request->heap) && !command->serves))
            return fail(error, SEE_HELP, "%s takes only %s", command->name, command->arguments);
        return command->run(request, error);
    }
    return fail(error, SEE_HELP, "there is no command '%s'", words[0]);
}

static bool obey(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},       {"port", required_argument, NULL, PORT_OPTION},
        {"heap", required_argument, NULL, HEAP_OPTION}, {"help", no_argument, NULL, HELP_OPTION},
        {"version", no_argument, NULL, VERSION_OPTION}, {0},
    };
    struct request request = {0};
    for (int code; (code = getopt_long(argc, argv, ":o:", options, NULL)) != -1;) {
        if (code == HELP_OPTION || code == VERSION_OPTION)
            return command_describe(code == HELP_OPTION ? print_help : NULL, error);
        if (code != 'o' && code != PORT_OPTION && code != HEAP_OPTION)
            return fail(error, SEE_HELP, "'%s' %s", argv[optind - 1],
                        code == ':' ? "needs a value" : "is not an option");
        *(code == 'o' ? &request.output : code == PORT_OPTION ? &request.port : &request.heap) = optarg;
    }
    return run_command(&request, argv + optind, argc - optind, error);
}

int main(int argc, char **argv)
{
    command_begin("iflame-ctl");
    struct error error = {0};
    return command_end(obey(argc, argv, &error), &error);
}
