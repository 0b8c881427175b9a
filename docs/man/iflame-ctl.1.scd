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
*IFLAME_LIVE=off*.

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

# EXIT STATUS

0 on success, and 2 for an error.

# EXAMPLES

```
IFLAME_START=paused ./server &
iflame-ctl resume trace.bin; sleep 10; iflame-ctl pause trace.bin
iflame-report trace.bin -o server.html
```

# SEE ALSO

*iflame-report*(1), *iflame*(3), *iflame*(7)
