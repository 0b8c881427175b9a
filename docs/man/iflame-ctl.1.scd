iflame-ctl(1)

# NAME

iflame-ctl - control the recording of a running program

# SYNOPSIS

*iflame-ctl* *pause*|*resume* [_TRACE_]

*iflame-ctl* *snapshot* [_TRACE_] *-o* _FILE_

*iflame-ctl* *serve* [_TRACE_] [*--port* _N_] [*--heap* _NAME_]

# DESCRIPTION

Acts on a program that was built with *iflame-cc*(1), through the file that it
records into: _trace.bin_ by default. It sends no signal and does not stop the
program. It needs the same user and machine, and a trace that is live, so not
*IFLAME_LIVE=off*. It acts on one process: a forked child has a trace of its own.

# COMMANDS

*pause*, *resume*
	Stop or start recording in all threads of the process. Calls that are open
	when recording starts are on the paths, without being counted.

*snapshot*
	Save the trace so far to _FILE_, or with *-* to standard output. Give it to
	*iflame-report*(1) as an input, or to *--since* to leave out what came before.
	This is also the way to copy the trace of a program that got SIGKILL.

*serve*
	Serve the interactive viewer on 127.0.0.1, on port _N_ or any free one, and
	print its address. The address holds a random token, without which nothing is
	served. It runs until it is interrupted. With *--heap*, the memory weights are
	those of a heap that the program declares, as in *iflame-report*(1).

# OPTIONS

*-o*, *--output* _FILE_
	The file that *snapshot* writes.

*--help*, *--version*
	Print the options, or the version.

# REQUESTS

Each request to *serve* takes ?token=_TOKEN_. Its Host must be 127.0.0.1 or
localhost, and an Origin must be the page's own. A refused request gets status
403, and one that cannot be carried out 409, with the reason as text.

GET /status
	JSON with _run_, _running_, _paused_ and _threads_, or only _problem_ if the trace
	cannot be read.

GET /snapshot
	The trace, which holds the program's arguments.

POST /pause, POST /resume
	Answers with the new status. &thread=_REF_, with a _ref_ from the status, acts
	on one thread.

GET /, GET /data
	The page and its data, whose format may change with any release.

# ENVIRONMENT

*IFLAME_SOURCE_PATH*
	Where *serve* looks for sources that have moved.

# EXIT STATUS

0 on success, and 2 for an error.

# EXAMPLES

```
IFLAME_START=paused ./server &
sleep 5    # until it has started, and is warm
iflame-ctl resume trace.bin; sleep 10; iflame-ctl pause trace.bin
iflame-report trace.bin -o server.html
```

# SEE ALSO

*iflame-report*(1), *iflame*(3), *iflame*(7)
