#include "post/commands/fleet/influx/credentials.h"

#include "post/support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The names that InfluxDB's own clients use. */
static const char *const names[] = {"INFLUX_USERNAME", "INFLUX_PASSWORD", "INFLUX_TOKEN"};

static void set(struct credentials *credentials, size_t name, const char *value)
{
    const char **places[] = {&credentials->user, &credentials->password, &credentials->token};
    *places[name] = value && *value ? value : NULL;
}

static char *skip_prefix(char *text, const char *prefix)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : text;
}

/* Drops the blanks around a text, and then a pair of quotes. */
static char *bare(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\r\n", text[length - 1]))
        text[--length] = '\0';
    if (length < 2 || !strchr("'\"", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static bool take_line(struct credentials *credentials, struct arena *arena, char *line)
{
    line = skip_prefix(bare(skip_prefix(line, BYTE_ORDER_MARK)), "export ");
    if (!*line || *line == '#')
        return true;
    const char *name = bare(strsep(&line, "="));
    for (size_t i = 0; line && i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            set(credentials, i, arena_copy(arena, bare(line)));
            return true;
        }
    }
    /* The file may serve other programs too. */
    return line != NULL;
}

static bool read_file(struct credentials *credentials, struct arena *arena, const char *path,
                      struct error *error)
{
    static const char remedy[] = "Write the lines INFLUX_USERNAME=... and INFLUX_PASSWORD=..., or "
                                 "INFLUX_TOKEN=..., in UTF-8.";
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(error, "Check the name that --credentials gives.", "%s: %s", path, strerror(errno));
    SCOPED_FREE char *line = NULL;
    size_t capacity = 0, number = 0;
    bool understood = true;
    for (; understood && getline(&line, &capacity, file) >= 0; number++)
        understood = take_line(credentials, arena, line);
    fclose(file);
    if (!understood)
        return fail(error, remedy, "%s:%zu: this line is not NAME=VALUE", path, number);
    return credentials->user || credentials->token || fail(error, remedy, "%s: no user and no token", path);
}

bool credentials_load(struct credentials *credentials, struct arena *arena, const char *path,
                      struct error *error)
{
    *credentials = (struct credentials){0};
    if (path && !read_file(credentials, arena, path, error))
        return false;
    for (size_t i = 0; !path && i < COUNT_OF(names); i++)
        set(credentials, i, getenv(names[i]));
    if (credentials->token && strpbrk(credentials->token, "\r\n"))
        return fail(error, "Copy the token again.", "INFLUX_TOKEN holds a line break");
    if (credentials->password && !credentials->user && !credentials->token)
        return fail(error, CREDENTIALS_REMEDY, "INFLUX_PASSWORD is set, but INFLUX_USERNAME is not");
    return true;
}

static void conceal(const char *secret, char *text)
{
    if (!secret)
        return;
    for (size_t length = strlen(secret); (text = strstr(text, secret)); text += length)
        memset(text, '*', length);
}

void credentials_conceal(const struct credentials *credentials, char *text)
{
    conceal(credentials->password, text);
    conceal(credentials->token, text);
}
