#include "wrapper/source_search.h"

#include <regex.h>
#include <string.h>

#include "wrapper/support/path.h"

struct words lines_matching(const char *path, const char *pattern)
{
    struct words lines = {0};
    const char *text = is_regular_file(path) ? read_file(path) : NULL;
    regex_t expression;
    if (!text || regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return lines;
    for (regmatch_t match; *text && regexec(&expression, text, 1, &match, 0) == 0;) {
        const char *start = text + match.rm_so, *end = strchrnul(start, '\n');
        while (start > text && start[-1] != '\n')
            start--;
        add(&lines, copy(start, (size_t)(end - start)));
        text = *end ? end + 1 : end;
    }
    regfree(&expression);
    return lines;
}

const char *first_file_matching(struct words files, const char *pattern)
{
    FOR_EACH (file, files)
        if (lines_matching(file, pattern).count)
            return file;
    return NULL;
}

static void add_file(struct words *files, const char *path)
{
    if (is_regular_file(path))
        add_once(files, resolve_links(path));
}

static void add_includes(struct words *files, const char *path, const struct command *command)
{
    /* A link is not told where the headers were, and projects often keep them beside the sources' folder. */
    struct words folders = {0};
    add_each(&folders, LIST(folder_of(path), format("%s/../include", folder_of(path))));
    add_each(&folders, command->user_folders.items);
    add_each(&folders, command->system_folders.items);
    struct words lines = lines_matching(path, "^[ \t]*#[ \t]*include[ \t]*[\"<]");
    FOR_EACH (line, lines) {
        const char *name = strpbrk(line, "\"<") + 1;
        FOR_EACH (folder, folders)
            add_file(files, format("%s/%.*s", folder, (int)strcspn(name, "\">"), name));
    }
}

struct words with_user_headers(struct words sources, const struct command *command)
{
    struct words files = {0};
    FOR_EACH (source, sources)
        add_file(&files, source);
    FOR_EACH (header, command->forced_includes)
        add_file(&files, header);
    for (size_t i = 0; i < files.count; i++)
        add_includes(&files, files.items[i], command);
    return files;
}
