iflame-fleet(1)

# NAME

iflame-fleet - keep the profiles of many machines in InfluxDB

# SYNOPSIS

*iflame-fleet* *push* _TRACE_|_FOLDER_... *--url* _URL_ *--db* _NAME_ [_OPTION_...]

*iflame-fleet* *pull* *--url* _URL_ *--db* _NAME_ *-o* _FILE_ [_OPTION_...]

# DESCRIPTION

*push* sends the counts, times, samples and names of traces to InfluxDB,
tagged with _host_, _program_, _build_id_ and *IFLAME_TAGS*. It sends only what the
server lacks, so it can be repeated, also after a crash or an outage. It creates
the database if there is none.

*pull* has the server add up the points that you select, and saves the sum as a
trace for *iflame-report*(1). If nothing matches, it lists the tags that exist.

# OPTIONS

*--url* _URL_, *--db* _NAME_
	The server and its database. Neither has a default. A URL with a user, a
	password or a query is refused. Redirects are not followed.

*--credentials* _FILE_
	Take the variables below from this file's _NAME_=_VALUE_ lines.

*--ca-file* _FILE_
	Verify an https server with these PEM certificates instead of the system's.

*--retry-for* _DURATION_
	How long to keep trying a request: 60s for a single push, otherwise 5s.

*--help*, *--version*
	Print the options, or the version.

## push

*--tag* _KEY_=_VALUE_
	Add a tag, or replace one. An empty _VALUE_ removes it. A trace that is pushed again with other tags is
	stored again under those.

*--every* _DURATION_
	Keep sending growth and new traces, such as every _10s_. SIGINT or SIGTERM
	ends it after one last round.

## pull

*-o*, *--output* _FILE_
	The trace to write, or *-* for standard output.

*--where* _KEY_=_VALUE_
	Only points with this tag. Values of one key are alternatives, and an empty
	one matches points without the key.

*--from* _TIME_, *--to* _TIME_
	Only points from the first time and before the second. A time is _now_, a
	time ago such as _-2h_, a date such as _2024-05-01_ or _2024-05-01T12:00:00Z_
	(local without a zone), or a Unix time in seconds.

*--layout* iflame|statsd-jvm-profiler
	Whose data to read. By default the first of these that has matching points.

# ENVIRONMENT

*INFLUX_USERNAME*, *INFLUX_PASSWORD*
	A user with the privilege READ to pull, or ALL to push.

*INFLUX_TOKEN*
	Sent as "Authorization: Token" instead.

*https_proxy*, *http_proxy*, *no_proxy*
	As in *curl*(1). Loopback is never reached through a proxy.

# EXIT STATUS

0 on success. 2 for an error, if any trace was not pushed, or if nothing matched.

# EXAMPLES

```
iflame-fleet push traces/ --url "$url" --db prod --tag release=7 --every 10s
iflame-fleet pull --url "$url" --db prod --where release=7 --from -1h -o hour.bin
iflame-report hour.bin -o hour.html
```

# SEE ALSO

*iflame-report*(1), *iflame*(7)
