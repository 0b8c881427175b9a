/* A build tool: turns the viewer's files into a C array, so that the build needs no bundler.
 *
 *     embed OUTPUT.c SYMBOL INPUT...
 *
 * defines `const unsigned char SYMBOL[]`: the inputs one after another, ended by a zero byte. It
 * leaves out indentation, comments that start a line, `import` statements and the word `export`.
 * JavaScript modules that are listed after those they import thus become one classic script. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 1024 };

/* Text to leave out, from a line that starts with `start` through the first that holds `end`. */
static const struct {
    const char *start;
    const char *end;
} omissions[] = {{"/*", "*/"}, {"//", "\n"}, {"<!--", "-->"}, {"import ", ";"}, {"\n", "\n"}};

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

/* Returns what is wrong with the input, or NULL. */
static const char *embed_lines(FILE *input, FILE *output)
{
    char buffer[LINE_SIZE];
    const char *omit_through = NULL;
    while (fgets(buffer, sizeof buffer, input)) {
        const char *line = buffer + strspn(buffer, " ");
        if (!strchr(line, '\n'))
            return "a line is too long or has no line end";
        if (!omit_through)
            omit_through = omission_end(line);
        if (omit_through) {
            omit_through = strstr(line, omit_through) ? NULL : omit_through;
            continue;
        }
        if (strstr(line, "]]>") || strstr(line, "</script"))
            return "\"]]>\" or \"</script\" would end the element that holds the text";
        if (starts_with(line, "export "))
            line += strlen("export ");
        for (; *line; line++)
            fprintf(output, "%d,", (unsigned char)*line);
        fputc('\n', output);
    }
    return ferror(input) ? "cannot be read" : NULL;
}

static const char *embed_file(const char *path, FILE *output)
{
    FILE *input = fopen(path, "r");
    if (!input)
        return "cannot be opened";
    const char *problem = embed_lines(input, output);
    fclose(input);
    return problem;
}

static int fail(const char *path, const char *problem)
{
    fprintf(stderr, "embed: %s: %s\n", path, problem);
    return 2;
}

int main(int count, char **arguments)
{
    if (count < 4)
        return fail("usage", "embed OUTPUT.c SYMBOL INPUT...");
    FILE *output = fopen(arguments[1], "w");
    if (!output)
        return fail(arguments[1], "cannot be created");

    int status = 0;
    fprintf(output, "const unsigned char %s[] = {\n", arguments[2]);
    for (int i = 3; i < count && status == 0; i++) {
        const char *problem = embed_file(arguments[i], output);
        status = problem ? fail(arguments[i], problem) : 0;
    }
    fputs("0};\n", output);
    return fclose(output) == 0 ? status : fail(arguments[1], "cannot be written");
}
