iflame-report(1)

# NAME

iflame-report - show call counts and times from iflame traces

# SYNOPSIS

*iflame-report* [_OPTION_...] [_INPUT_...]

# DESCRIPTION

Reads the traces that programs built with *iflame-cc*(1) write, and prints a
table, a tree, a flame graph or data. The input is _trace.bin_ by default,
and *-* is standard input. Several inputs are merged.

Counts are exact. Times are wall times summed over threads, less the profiler's
own cost. A time marked *~* is estimated from some of the calls, and *-* means
unknown. The total of a recursive function counts only its outermost calls.

# FORMATS

*--table*
	A row for each function: calls, self time, share, total time, mean, p50,
	p99, max and source. This is the default.

*--tree*
	A row for each call path, heaviest callee first.

*--callers* _FUNCTION_
	The calls and time of _FUNCTION_, split by caller. It is a whole name, a name
	with parameters, or an id from *--json*.

*--info*
	Each run's command, state, overhead, modules, exclusions and threads, and the
	calls that each thread was in.

*--svg*
	A flame graph with call counts. If standard output is a terminal, it is
	written beside the first input and its path is printed.

*--folded*
	One line a path, sorted bytewise: "main;f;g VALUE". VALUE is self nanoseconds
	or entries.

*--json*, *--csv*
	The function table as data. What is unknown is null, or empty.

# OUTPUT

*-o*, *--output* _FILE_
	Write to _FILE_, or to standard output for "-". Without a format option, the
	extension chooses: .txt, .svg, .folded, .json or .csv. An existing file is
	replaced only by a complete report, and an input never is.

*--weight* *time*|*calls*
	What widths, shares and folded values stand for. The default is time, or
	calls if the trace has no times.

*--sort* _KEY_
	Order functions by self, total, calls, mean, p50, p99, max, name or source.

*-n*, *--limit* _N_
	Show _N_ rows, or all for 0. The default is 40 for text on a terminal, and
	all otherwise.

*--full-names*
	Show parameters too.

*--short-names*
	Leave out template arguments.

*--raw-times*
	Keep the profiler's own cost in the times.

*-h*, *--help*, *--version*
	Show the options, or the version.

# SELECTION AND SHAPE

These apply in the order below. _REGEX_ is a POSIX extended regular expression
that matches any part of a name. Under *--weight calls*, calls that *--hide* and
*--max-depth* take out go to a leaf named [hidden] or [deeper].

*--thread* _GLOB_
	Keep threads with this name or id; "main" is a process's first thread. May be
	repeated.

*--by-thread*
	Head each thread's paths with a frame of its own.

*--focus* _REGEX_
	Keep matching functions, as roots, and what they call. May be repeated.

*--hide* _REGEX_
	Take matching functions out, and give their self time to their callers. May
	be repeated.

*--collapse-recursion*
	Fold each recursive call onto the outermost one.

*--invert*
	Start each path at the function that spent the time, and go on to its
	callers.

*--max-depth* _N_
	Cut paths after _N_ frames. Deeper time becomes self time of the last frame.

*--lines*
	Split each function's self time among its source lines, by samples.

# ENVIRONMENT

*COLUMNS*
	Overrides the width of a terminal.

*IFLAME_DEBUG_PATH*
	Further folders in which to look for modules and their debug files.

# EXIT STATUS

0 on success, and 2 after an error, such as a bad option, an input that cannot
be read, a trace with no calls or a selection that matches nothing.

# EXAMPLES

```
iflame-cc -O2 app.c && ./a.out && iflame-report --svg
iflame-report --sort p99 --limit 10
iflame-report --tree --focus '^parse$' --thread 'worker*'
iflame-report trace*.bin -o all.json
```

# SEE ALSO

*iflame-cc*(1)
