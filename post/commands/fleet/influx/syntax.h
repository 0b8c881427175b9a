/* Escaping for InfluxDB's two languages: the line protocol and InfluxQL.
 *
 * The line protocol cannot carry a newline in a tag, nor a backslash at its end or before a separator, and
 * replies turn invalid UTF-8 into U+FFFD. So texts are stored with those bytes, and '%', spelled as %XX.
 * All results belong to the arena. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_SYNTAX_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_SYNTAX_H

#include "post/support/arena.h"

const char *influx_encode(struct arena *arena, const char *text);
const char *influx_decode(struct arena *arena, const char *stored);

/* Gives ",key=value" for the line protocol. Both are encoded, and not empty. */
const char *line_protocol_tag(struct arena *arena, const char *key, const char *value);

/* An identifier of InfluxQL, or an encoded string in the line protocol. */
const char *double_quoted(struct arena *arena, const char *text);

/* A string of InfluxQL. */
const char *single_quoted(struct arena *arena, const char *text);

#endif
