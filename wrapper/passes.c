#include "wrapper/passes.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "wrapper/layout.h"
#include "wrapper/support/path.h"
#include "wrapper/support/quoting.h"

enum line { FAMILY, STAMP, CHECKSUM, TARGET, HOST };

static struct words read_record(const char *folder)
{
    return split(read_file(format("%s/fits", folder)), "\n");
}

static const char *path_in(const char *file_line)
{
    const char *path = strchr(file_line, '/');
    return path ? path : "";
}

static bool is_unchanged(const char *file_line)
{
    struct stat status;
    return stat(path_in(file_line), &status) == 0 &&
           starts_with(file_line,
                       format("%lld %lld /", (long long)status.st_size, (long long)status.st_mtime));
}

static bool fits(struct words record, const char *host)
{
    if (record.count <= HOST || !equal(path_in(record.items[HOST]), host))
        return false;
    for (size_t i = HOST; i < record.count; i++)
        if (!is_unchanged(record.items[i]))
            return false;
    const char *stamp = read_file(format("%s/%s.stamp", pass_folder(), record.items[FAMILY]));
    return stamp && equal(stamp, format("%s\n", record.items[STAMP]));
}

static const char *search_folder(const char *parent, const char *host)
{
    struct dirent **entries;
    int count = parent ? scandir(parent, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        const char *folder = format("%s/%s", parent, entries[i]->d_name);
        struct words record = read_record(folder);
        const char *plugin =
            fits(record, host) ? format("%s/iflame_%s.so", folder, record.items[FAMILY]) : NULL;
        if (plugin && is_regular_file(plugin))
            return plugin;
    }
    return NULL;
}

static const char *pass_for_host(const char *host)
{
    const char *added = search_folder(added_pass_folder(), host);
    return added ? added : search_folder(pass_folder(), host);
}

/* Sees through scripts, and through options that send gcc to another cc1. */
static const char *ask_for_host(const struct compiler *compiler, const struct command *command)
{
    struct words lines =
        split(ask_compiler(compiler, command->target_options, LIST("-###", "-E", "-xc", "/dev/null")), "\n");
    FOR_EACH (line, lines) {
        struct words job = split_quoted(line);
        if (line[0] == ' ' && job.count > 1)
            return resolve_links(job.items[0]);
    }
    return NULL;
}

static const char *line_of(const char *pass, enum line line)
{
    struct words record = read_record(folder_of(pass));
    if (record.count <= HOST)
        fail("%s was removed while it was in use", folder_of(pass));
    return record.items[line];
}

static const char *search(const struct compiler *compiler, const struct command *command)
{
    /* clang is slow to start, and need not be asked anything if it is called directly. */
    const char *pass = pass_for_host(compiler->file);
    struct command targeted = *command;
    if (pass && !command->target && !triple_in_name(compiler))
        targeted.target = line_of(pass, TARGET);
    const char *host = pass ? NULL : ask_for_host(compiler, command);
    if (host)
        pass = pass_for_host(host);
    return pass && is_one_of(target_cpu(compiler, &targeted), LIST("x86_64", "aarch64")) ? pass : NULL;
}

const char *find_pass(const struct compiler *compiler, const struct command *command)
{
    /* The wrapper lives for one command, but may ask about it more than once. */
    static const struct command *answered;
    static const char *pass;
    if (answered != command)
        pass = search(compiler, command);
    answered = command;
    return pass;
}

const char *pass_build_option(const char *pass)
{
    return format("-fplugin-arg-iflame_%s-build=%s", line_of(pass, FAMILY), line_of(pass, CHECKSUM));
}
