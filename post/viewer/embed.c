/* A build tool: turns the viewer's files into a C array, so that the build needs no bundler.
 *
 *     embed OUTPUT.c DEPFILE SYMBOL INPUT...
 *
 * defines `const unsigned char SYMBOL[]`: the inputs one after another, ended by a zero byte. It leaves out
 * indentation, comments that start a line, and the word `export`. An `import` statement is replaced by the
 * module that it names, the first time. JavaScript modules thus become one classic script, so their
 * top-level names must differ. DEPFILE tells the build which files were read. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINE_SIZE = 1024, PATH_SIZE = 4096, MOST_FILES = 256 };

static FILE *output, *depfile;

static const char import_end[] = ";";

/* Text to leave out, from a line that starts with `start` through the first that holds `end`. */
static const struct {
    const char *start;
    const char *end;
} omissions[] = {{"/*", "*/"}, {"//", "\n"}, {"<!--", "-->"}, {"import ", import_end}, {"\n", "\n"}};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *omission_end(const char *line)
{
    for (size_t i = 0; i < sizeof omissions / sizeof omissions[0]; i++) {
        if (starts_with(line, omissions[i].start))
            return omissions[i].end;
    }
    return NULL;
}

static _Noreturn void fail(const char *path, const char *problem)
{
    fprintf(stderr, "embed: %s: %s\n", path, problem);
    exit(2);
}

/* NOLINTBEGIN(misc-no-recursion): each file is entered once, so MOST_FILES bounds the depth. */
static void embed_file(const char *path);

/* Embeds the module that a line of an `import` statement names, if it names one. */
static void embed_import(const char *importer, const char *line)
{
    const char *quote = strchr(line, '\'');
    const char *slash = strrchr(importer, '/');
    if (!quote)
        return;
    char path[PATH_SIZE];
    int size = snprintf(path, sizeof path, "%.*s%.*s", slash ? (int)(slash + 1 - importer) : 0, importer,
                        (int)strcspn(quote + 1, "'"), quote + 1);
    if (size >= PATH_SIZE)
        fail(importer, "the path of an import is too long");
    embed_file(path);
}

static void embed_lines(FILE *input, const char *path)
{
    char buffer[LINE_SIZE];
    const char *omit_through = NULL;
    while (fgets(buffer, sizeof buffer, input)) {
        const char *line = buffer + strspn(buffer, " ");
        if (!strchr(line, '\n'))
            fail(path, "a line is too long or has no line end");
        if (!omit_through)
            omit_through = omission_end(line);
        if (omit_through == import_end)
            embed_import(path, line);
        if (omit_through) {
            const char *end = strstr(line, omit_through);
            if (end && strlen(end) > strlen(omit_through) + 1)
                fail(path, "code after a comment that starts its line would be lost");
            omit_through = end ? NULL : omit_through;
            continue;
        }
        if (strstr(line, "]]>") || strstr(line, "</script"))
            fail(path, "\"]]>\" or \"</script\" would end the element that holds the text");
        if (starts_with(line, "export "))
            line += strlen("export ");
        for (; *line; line++)
            fprintf(output, "%d,", (unsigned char)*line);
        fputc('\n', output);
    }
    if (ferror(input))
        fail(path, "cannot be read");
}

static void add_dependency(const char *path)
{
    fputc(' ', depfile);
    for (; *path; path++)
        fprintf(depfile, "%s%c", *path == ' ' ? "\\" : "", *path);
}

static void embed_file(const char *path)
{
    static struct stat embedded[MOST_FILES];
    static size_t count;
    struct stat *file = &embedded[count];
    if (count == MOST_FILES || stat(path, file) != 0)
        fail(path, "is missing, or one file too many");
    for (const struct stat *other = embedded; other < file; other++)
        if (other->st_dev == file->st_dev && other->st_ino == file->st_ino)
            return;
    count++;

    FILE *input = fopen(path, "r");
    if (!input)
        fail(path, "cannot be opened");
    add_dependency(path);
    embed_lines(input, path);
    fclose(input);
}
/* NOLINTEND(misc-no-recursion) */

int main(int count, char **arguments)
{
    if (count < 5)
        fail("usage", "embed OUTPUT.c DEPFILE SYMBOL INPUT...");
    if (!(output = fopen(arguments[1], "w")) || !(depfile = fopen(arguments[2], "w")))
        fail(arguments[output ? 2 : 1], "cannot be created");

    fprintf(depfile, "%s:", arguments[1]);
    fprintf(output, "const unsigned char %s[] = {\n", arguments[3]);
    for (int i = 4; i < count; i++)
        embed_file(arguments[i]);
    fputs("0};\n", output);
    fputc('\n', depfile);
    if (fclose(output) != 0 || fclose(depfile) != 0)
        fail(arguments[1], "cannot be written");
    return 0;
}
