#include "post/commands/fleet/influx/syntax.h"

#include "post/support/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *influx_encode(struct arena *arena, const char *text)
{
    char *stored = arena_allocate(arena, strlen(text) + 1, strlen("%XX"));
    for (char *end = stored; *text;) {
        uint32_t character;
        size_t length = utf8_decode(text, &character);
        bool is_kept = utf8_is_plain(character) && character != '%' && character != '\\';
        for (; length > 0; length--, text++) {
            if (is_kept)
                *end++ = *text;
            else
                end += sprintf(end, "%%%02X", (unsigned char)*text);
        }
    }
    return stored;
}

/* The byte that "%XX" stands for, or 0. */
static char spelled_byte(const char *at)
{
    if (at[0] != '%' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
        return 0;
    return (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
}

const char *influx_decode(struct arena *arena, const char *stored)
{
    char *text = arena_allocate(arena, strlen(stored) + 1, 1);
    for (char *end = text; *stored; end++) {
        *end = spelled_byte(stored);
        if (*end)
            stored += strlen("%XX");
        else
            *end = *stored++;
    }
    return text;
}

static void put_escaped(FILE *out, const char *text, size_t length, const char *special)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr(special, text[i]))
            putc('\\', out);
        putc(text[i], out);
    }
}

void put_line_tag(FILE *out, const char *key, const char *value)
{
    putc(',', out);
    put_escaped(out, key, strlen(key), ",= ");
    putc('=', out);
    put_escaped(out, value, strlen(value), ",= ");
}

void put_line_string(FILE *out, const char *text, size_t length)
{
    putc('"', out);
    put_escaped(out, text, length, "\"");
    putc('"', out);
}

static const char *quoted(struct arena *arena, const char *text, char quote)
{
    char *result = arena_allocate(arena, strlen(text) + 2, 2);
    char *end = result;
    *end++ = quote;
    for (; *text; text++) {
        if (*text == quote || *text == '\\' || *text == '\n')
            *end++ = '\\';
        *end++ = (char)(*text == '\n' ? 'n' : *text);
    }
    *end = quote;
    return result;
}

const char *influxql_identifier(struct arena *arena, const char *text)
{
    return quoted(arena, text, '"');
}

const char *influxql_string(struct arena *arena, const char *text)
{
    return quoted(arena, text, '\'');
}
