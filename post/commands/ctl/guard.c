#include "post/commands/ctl/guard.h"

#include "post/support/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

bool guard_init(struct guard *guard, struct error *error)
{
    unsigned char bytes[TOKEN_LENGTH / 2];
    if (getrandom(bytes, sizeof(bytes), 0) != (ssize_t)sizeof(bytes))
        return fail(error, "Allow the getrandom system call.", "cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof(bytes); i++)
        snprintf(guard->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* How long this takes says nothing of how much of the token was right. */
static bool is_token(const struct guard *guard, const char *token)
{
    if (!token || strlen(token) != TOKEN_LENGTH)
        return false;
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= (unsigned char)(token[i] ^ guard->token[i]);
    return difference == 0;
}

/* Any port will do, since a tunnel such as ssh -L may change it. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost"};
    size_t length = strcspn(host, ":");
    const char *port = host[length] ? host + length + 1 : "";
    if (port[strspn(port, "0123456789")])
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncasecmp(host, names[i], length) == 0)
            return true;
    return false;
}

static bool is_origin_of(const char *origin, const char *host)
{
    static const char scheme[] = "http://";
    return starts_with(origin, scheme) && strcasecmp(origin + strlen(scheme), host) == 0;
}

const char *guard_check(const struct guard *guard, const struct credentials *credentials)
{
    if (!credentials->host || !is_loopback(credentials->host))
        return "This server answers only as 127.0.0.1 or localhost.";
    if (credentials->origin && !is_origin_of(credentials->origin, credentials->host))
        return "This server answers only its own page.";
    if (!is_token(guard, credentials->token))
        return "The token is missing or wrong. Open the whole URL that iflame-ctl serve printed.";
    return NULL;
}
