#include "post/commands/fleet/influx/syntax.h"

#include "post/support/utf8.h"

#include <ctype.h>
#include <stdio.h>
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

static const char *escape(struct arena *arena, const char *text, const char *special)
{
    char *result = arena_allocate(arena, strlen(text) + 1, 2);
    for (char *end = result; *text; text++) {
        if (strchr(special, *text) || *text == '\\' || *text == '\n')
            *end++ = '\\';
        *end++ = (char)(*text == '\n' ? 'n' : *text);
    }
    return result;
}

const char *line_protocol_tag(struct arena *arena, const char *key, const char *value)
{
    return arena_print(arena, ",%s=%s", escape(arena, key, ",= "), escape(arena, value, ",= "));
}

const char *double_quoted(struct arena *arena, const char *text)
{
    return arena_print(arena, "\"%s\"", escape(arena, text, "\""));
}

const char *single_quoted(struct arena *arena, const char *text)
{
    return arena_print(arena, "'%s'", escape(arena, text, "'"));
}
