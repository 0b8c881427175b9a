#include "wrapper/gcc_marks.h"

#include <ctype.h>
#include <string.h>

#include "wrapper/system_headers.h"
#include "wrapper/tokens.h"

/* gcc stops counting columns at 4,096. */
enum { LONG_LINE = 1000 };

/* A line such as: # 12 "stdio.h" 1 3 4 */
struct line_marker {
    unsigned long line;
    const char *quoted_path; /* as written between the quotes */
    const char *flags;
};

struct writer {
    FILE *out;
    const struct marks *marks;
    struct words plain_files;
    struct words marked_files;
    struct line_marker place;
    const char *line_start;
    int attribute_depth; /* 1 right after __attribute__, and 1 more for each parenthesis */
    bool differs;
};

static bool read_line_marker(struct token token, struct line_marker *marker)
{
    if (token.kind != TOKEN_DIRECTIVE || token.start[1] != ' ' || !isdigit((unsigned char)token.start[2]))
        return false;
    char *rest;
    unsigned long line = strtoul(copy(token.start + 2, token.length - 2), &rest, 10);
    char *opening = strchr(rest, '"');
    char *closing = strrchr(rest, '"');
    if (opening == closing)
        return false;
    *closing = '\0';
    *marker = (struct line_marker){line, opening + 1, closing + 1};
    return true;
}

static const char *unquote(const char *quoted)
{
    char *path = format("%s", quoted);
    char *end = path;
    for (; *quoted; quoted++) {
        quoted += quoted[0] == '\\' && quoted[1];
        *end++ = *quoted;
    }
    *end = '\0';
    return path;
}

static bool judge_file(struct writer *writer, const struct line_marker *marker)
{
    const char *path = unquote(marker->quoted_path);
    /* These are "<built-in>" and its like, and the working folder. */
    if ((path[0] == '<' && !equal(path, "<stdin>")) || ends_with(path, "//"))
        return false;
    bool matches = false;
    FOR_EACH (pattern, writer->marks->system_patterns)
        matches |= strstr(path, pattern) != NULL;
    bool is_main_file = !writer->plain_files.count && !writer->marked_files.count;
    bool is_system = matches && !is_main_file &&
                     (strchr(marker->flags, '3') || is_below_any(path, writer->marks->system_patterns));
    bool is_marked = is_system || excludes_file(writer->marks->exclusions, path);
    writer->differs |= is_marked != matches;
    return is_marked;
}

/* A file is judged where it is entered: later, flag 3 may only mean that a system macro is expanded. */
static bool is_marked_file(struct writer *writer, const struct line_marker *marker)
{
    if (is_one_of(marker->quoted_path, writer->plain_files.items))
        return false;
    if (is_one_of(marker->quoted_path, writer->marked_files.items))
        return true;
    bool is_marked = judge_file(writer, marker);
    add(is_marked ? &writer->marked_files : &writer->plain_files, marker->quoted_path);
    return is_marked;
}

static void write_line_marker(const struct writer *writer, struct line_marker marker, bool is_marked)
{
    if (writer->marks->ends_system_status && strstr(marker.flags, " 3"))
        marker.flags = copy(marker.flags, (size_t)(strstr(marker.flags, " 3") - marker.flags));
    const char *mark = marker.quoted_path[0] == '/' ? ABSOLUTE_PATH_MARK : RELATIVE_PATH_MARK;
    fprintf(writer->out, "# %lu \"%s%s\"%s", marker.line, is_marked ? mark : "", marker.quoted_path,
            marker.flags);
}

/* Goes on at the same line and column, under the marked or the usual name of the file. */
static void switch_file(struct writer *writer, const char *at, bool is_marked)
{
    struct line_marker marker = writer->place;
    marker.flags = strchr(marker.flags, '3') ? strchr(marker.flags, '3') - 1 : "";
    fputc('\n', writer->out);
    write_line_marker(writer, marker, is_marked || is_marked_file(writer, &marker));
    fprintf(writer->out, "\n%*s", (int)((at - writer->line_start) % LONG_LINE), "");
}

/* gcc puts hook calls even in a naked function, where they destroy the arguments. */
static void guard_naked(struct writer *writer, struct token token)
{
    if (token_is(token, "__attribute__") || token_is(token, "__attribute"))
        writer->attribute_depth = 1;
    else if (writer->attribute_depth && token_is(token, "("))
        writer->attribute_depth++;
    else if (writer->attribute_depth && token_is(token, ")") && --writer->attribute_depth == 1)
        writer->attribute_depth = 0;
    if (!token_is(token, "naked") && !token_is(token, "__naked__"))
        return;
    const char *before = copy(writer->line_start, (size_t)(token.start - writer->line_start));
    bool is_scoped = strstr(before, "[[") && (ends_with(before, "gnu::") || ends_with(before, "__gnu__::"));
    if (is_scoped || writer->attribute_depth == 3) {
        fprintf(writer->out, ",%s__no_instrument_function__", is_scoped ? "gnu::" : "");
        writer->differs = true;
    }
}

static void write_token(struct writer *writer, struct token token, bool is_marked)
{
    if (is_marked)
        switch_file(writer, token.start, true);
    fwrite(token.start, 1, token.length, writer->out);
    if (is_marked)
        switch_file(writer, token.start + token.length, false);
    writer->differs |= is_marked;
    guard_naked(writer, token);
    for (const char *at = token.start; at < token.start + token.length; at++) {
        if (*at == '\n') {
            writer->place.line++;
            writer->line_start = at + 1;
        }
    }
}

bool write_marked_source(const char *source, const struct marks *marks, const char *path)
{
    struct writer writer = {
        .out = create_file(path), .marks = marks, .place = {1, "", ""}, .line_start = source};
    const char **name = marks->names;
    for (struct token token = first_token(source); token.kind != TOKEN_END; token = next_token(token)) {
        if (read_line_marker(token, &writer.place)) {
            write_line_marker(&writer, writer.place, is_marked_file(&writer, &writer.place));
            writer.place.line--; /* the number is that of the next line */
            continue;
        }
        while (name && *name && *name < token.start)
            name++;
        write_token(&writer, token, name && *name == token.start);
    }
    if (marks->exclusions->applied.count)
        fprintf(writer.out, "\n__asm__(\"%s\");\n", escape_quotes(exclusion_notes(marks->exclusions), "\""));
    finish_file(writer.out, path);
    return writer.differs;
}

struct words write_flat_source(const char *source, const char *path)
{
    FILE *out = create_file(path);
    /* As a system header, the whole may do whatever its system headers do. */
    fputs("# 1 \"flat\"\n# 1 \"flat.h\" 1 3\n", out);
    struct words lines = {0};
    add(&lines, source);
    for (struct token token = first_token(source); token.kind != TOKEN_END; token = next_token(token)) {
        if (read_line_marker(token, &(struct line_marker){0}))
            continue;
        const char *end = token.start + token.length;
        fwrite(token.start, 1, token.length, out);
        for (const char *at = token.start; at < end; at++)
            if (*at == '\n')
                add(&lines, at + 1);
        if (end - lines.items[lines.count - 1] > LONG_LINE && token.length == 1 &&
            strchr(" ;{}", *token.start)) {
            fputc('\n', out);
            add(&lines, end);
        }
    }
    finish_file(out, path);
    return lines;
}
