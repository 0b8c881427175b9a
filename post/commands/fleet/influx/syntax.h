/* Escaping for InfluxDB's two languages: the line protocol and InfluxQL.
 *
 * The line protocol cannot carry a newline in a tag, nor a backslash at its end or before a separator, and
 * replies turn invalid UTF-8 into U+FFFD. So texts are stored with those bytes, and '%', spelled as %XX. */
#ifndef IFLAME_POST_COMMANDS_FLEET_INFLUX_SYNTAX_H
#define IFLAME_POST_COMMANDS_FLEET_INFLUX_SYNTAX_H

#include "post/support/arena.h"

#include <stdio.h>

const char *influx_encode(struct arena *arena, const char *text);
const char *influx_decode(struct arena *arena, const char *stored);

/* For the line protocol. These take encoded text; a tag's key or value is not empty. */
void put_line_tag(FILE *out, const char *key, const char *value); /* ",key=value" */
void put_line_string(FILE *out, const char *text, size_t length);

/* For InfluxQL. These take any text. */
const char *influxql_identifier(struct arena *arena, const char *text);
const char *influxql_string(struct arena *arena, const char *text);

#endif
