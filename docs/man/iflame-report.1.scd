iflame-report(1)

# NAME

iflame-report - show call counts and times from iflame traces

# SYNOPSIS

*iflame-report* [_OPTION_...] [_INPUT_...]

*iflame-report diff* [_OPTION_...] _BEFORE_ _AFTER_

*iflame-report diff* [_OPTION_...] _BEFORE_... *--vs* _AFTER_...

# DESCRIPTION

Reads the traces that programs built with *iflame-cc*(1) write, and prints a
table, a tree, a flame graph or data. The input is _trace.bin_ by default,
and *-* is standard input. Several inputs are merged. A folder stands for the
traces in it; those that cannot be read are named, counted and left out. A folder
also leaves out _\*.old_ files, inner folders, copies and snapshots of a process that has another
trace there, and the children of a run that was replaced. Name such a file to
include it.

An input can also be another tool's profile, gzipped or not: folded stacks, the
text of *perf script*, pprof, Java HPROF text, or an Honest Profiler log.

Counts are exact. Times are wall times summed over threads, less the profiler's
own cost. A time marked *~* is estimated from samples or from some of the calls,
and *-* means unknown. *>* marks a lower bound and *<* an upper one, as after
SIGKILL. The total of a recursive function counts only its outermost calls.

A share that samples decided has a 95% Wilson interval, marked *?* if it is
wider than the share is large. Uninstrumented functions have rows of their
own, with the number of calls from instrumented code. Where threads wait, time
is split into running (cpu), blocked and preempted. Blocked time goes to the
library call that waited.

# FORMATS

*--table*
	A row for each function: calls, self time, share, total time, mean, p50,
	p99, max and source. This is the default.

*--tree*
	A row for each call path, heaviest callee first.

*--callers* _FUNCTION_
	The calls and time of _FUNCTION_, split by caller. It is a whole name, a name
	with parameters, a name as a table has shortened it, or an id from *--json*.
	If the function has no count, the report says why.

*--callees* _FUNCTION_
	The same for the functions that _FUNCTION_ calls.

*--slowest*[=_FUNCTION_]
	The longest single calls, with start, ordinal, thread and path: of all
	functions, of _FUNCTION_, or of those that match *--focus*. The "=" can go
	unless the word is spelled like a file: with a slash, or like NAME.bin or
	NAME.iflame. Any other word that also names a trace, or a folder of traces, is
	an error. Under each call are its running, blocked and preempted time, and
	the callees that took most of it. *--weight* ranks the calls by *time*, *cpu*,
	*blocked* or *preempted*. The list of all functions leaves out calls that
	enclose a thread's work, wait for work, or repeat a call within them;
	*--focus .* lists those too.

*--locks*
	Each mutex and read-write lock that a thread waited for, with its waits, the
	paths that held it and the paths that waited.

*--info*
	Each run's command with its arguments, state, overhead, sampler, samples,
	counted and uncounted modules, exclusions and threads, and the calls that each thread was in.

*--suggest-excludes*
	A file for *--iflame-exclude-from* of *iflame-cc*(1): the fewest frequent
	short functions whose removal meets the target of *--max-slowdown*, after
	those that are excluded already in the modules that the run loaded. Append a
	second round to the first. Comments give the predicted slowdown and the calls
	that each line removes. A target that cannot be met gets a warning. It needs
	a whole run with counts, and either samples or *--times-from*, which gives
	the plain build's time.

*--svg*
	A flame graph with call counts. If standard output is a terminal, it is
	written beside the first input and its path is printed.

*--html*
	An interactive viewer in one file, which needs no network. It holds source
	code only with *--source*. It is written like *--svg*.

*--folded*
	One line a path, sorted bytewise: "main;f;g VALUE". VALUE is self nanoseconds
	or a count.

*--json*, *--csv*
	The function table as data. What is unknown is null, or empty.

*--pprof*
	A gzipped pprof profile with a sample type for each metric (.pb.gz, .pb,
	.pprof, .pprof.gz).

*--speedscope*
	The call tree for speedscope (.speedscope.json), with a profile for each thread
	or label that is kept apart.

*--chrome*
	The timeline as trace events for Perfetto (.chrome.json, .perfetto.json). The
	shortest events are dropped to fit *--max-size* _SIZE_, which is 128M by default,
	and 0 for no limit.

*--callgrind*
	The call graph with exact counts (.callgrind, callgrind.out.N). Calls without
	a count are left out. *--uncounted-calls* writes them with a count of 0, which
	suits KCachegrind but spoils the self costs in callgrind_annotate.

*--trace*
	The inputs, or the selection, as one trace that needs no program or library
	(.iflame). Up to 32 runs stay apart, or any number with *--by-process*; more
	are saved as their sum. A file that is saved with *--raw-times* is read only with
	that option. Of *--event* and *--heap*, only the chosen one is saved. It replaces an earlier saved trace, but never an
	input or a recorded one.

# OUTPUT

*-o*, *--output* _FILE_
	Write to _FILE_, or to standard output for "-". Without a format option, the
	extension chooses: .txt, .svg, .html, .folded, .json, .csv, or one that is
	named above. An existing file is
	replaced only by a complete report, and an input never is.

*--weight* _WEIGHT_
	What self, total, widths, shares and folded values stand for: time, calls, cpu, blocked,
	preempted or samples; alloc-bytes, alloc-count, leaked-bytes or peak-bytes,
	which need IFLAME_ALLOC=on; contention, which is how long others waited for
	the locks that a path held; or amount, an imported profile's own unit and its
	default. Otherwise the default is time, or calls if the trace has no times. A
	weight that the input lacks is an error.

*--library-calls*
	Add the calls of uninstrumented functions to *--weight calls*, to the total
	of calls and to gates. The optimizer adds and removes some of them.

*--sort* _COLUMN_
	Order functions by self, total, calls, mean, p50, p99, max, name, source,
	labels, or any weight but time.

*-n*, *--limit* _N_
	Show _N_ rows. By default a terminal gets 40 and a diff 10, and text leaves out
	most rows of 0%. 0 shows them all.

*--per-call* _FUNCTION_
	Divide the figures by the calls of _FUNCTION_, such as one that serves a
	request. The table also gives the calls that were made inside each of its
	calls. A diff divides each run.

*--full-names*
	Show whole names, with parameters. The variant of a virtual destructor that
	*delete* calls is then marked [deleting].

*--short-names*
	Leave out template arguments, and abbreviate Java's packages.

*--arguments*
	Show the program's arguments, or keep them in a saved trace. They may hold
	passwords, so without this option every output but *--info* names only the
	program. *--csv* and *--folded* have no place for them.

*--source*, *--no-source*
	Put the source of the recorded functions into *--html*, or leave it out, which
	is the default. The last of the two holds.

*--source-path* _FOLDERS_
	Look for sources in these folders, separated by colons, before their recorded
	place. The longest end of the recorded path that is in one of them is read.
	May be repeated.

*--source-map* _OLD_=_NEW_
	Read the sources that were built in the folder _OLD_ from _NEW_. This goes
	before *--source-path*, and may be repeated.

*--max-slowdown* _RATIO_
	The target of *--suggest-excludes*, as a multiple of the plain build's running
	time. It is above 1, and 1.1 by default.

*--times-from* _INPUT_
	Keep the counts, and take the times from _INPUT_, joined by call path. It is
	usually the trace of a build with *--iflame-no-hooks* that did the same work.
	What fits no counted path is under [unmatched]. A function that is called both
	directly and by a tail call gets all that time on the direct path, unless that
	build has *-fno-optimize-sibling-calls*. May be repeated.

*--raw-times*
	Keep the profiler's own cost in the times.

*-h*, *--help*, *--version*
	Show the options, or the version.

# SELECTION AND SHAPE

These apply in the order below. _REGEX_ is a POSIX extended regular expression
that matches any part of a name. Under *--weight calls*, calls that *--hide* and
*--max-depth* take out go to a leaf named [hidden] or [deeper].

*--since* _SNAPSHOT_
	Subtract an earlier snapshot of the same process from the one input. Calls
	that were open then keep their later time, and have no count.

*--from* _TIME_, *--to* _TIME_
	Keep a stretch of the run. _TIME_ counts from the program's start, as in 5,
	5.5s, 200ms, 1m30s or 1h. Times are then estimated from samples and waits.
	Counts, durations and memory are unknown, unless the whole run is covered.
	Processes that ran together on one machine count from the earliest start among
	them. The run must have been sampled.

*--heap* _NAME_
	Weigh memory in a heap that the program declared, and not in that of malloc.
	Type names become leaves such as "[type Node]".

*--call-sites*
	Keep calls from different lines of one function apart, as in _work (app.c:12)_,
	each with its count and its time. What cannot be given to one line is under
	_work (any line)_. *--callers*, *--html* and *--callgrind* show call sites
	without it. Call sites need the pass and debug information. *--from*, *--to* and
	*--times-from* leave them out.

*--lines*
	Move each function's sampled self time to leaves such as "parse:12".
	A wait in a library call gets the line of that call.

*--thread* _GLOB_
	Keep threads with this name or id; "main" is a process's first thread. May be
	repeated.

*--by-process*
	Head each process's paths with a frame of its own. The table and JSON give
	each function's least, mean and greatest over the processes or MPI ranks.

*--by-thread*
	Head each thread's paths with a frame of its own. The table compares the
	threads of each OpenMP region.

*--under-creator*
	Put each thread's paths below the path that created the thread.

*--label* _KEY_=_VALUE_
	Keep what was done under this label; see *iflame*(3). Repeated, it takes any
	of the values for each of the keys. An empty _VALUE_ also takes what lacks the key.

*--by-label* _KEY_
	Head paths with a frame for their value of this key, and give each function a
	row for each value. May be repeated.

*--event* _NAME_
	Read this event of an imported profile, and not its first.

*--focus* _REGEX_
	Keep matching functions, as roots, and what they call. May be repeated.

*--in-folder* _FOLDER_
	Keep the functions whose source is in _FOLDER_. What they call elsewhere
	becomes their self time. A relative name such as src/net matches those parts
	anywhere in a path, so it fits both sides of a diff. For a source below the
	working folder, only the rest of its path is searched. A name that starts with
	/, ./ or ../ is one place. May be repeated.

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

# DIFF

*diff* compares two sets of runs, as *--table*, *--tree*, *--json*, *--svg* or
*--html*. It leads with its verdict and the largest changes, and gives a change
in time a figure only if it is above the noise. Five runs a side let it measure that noise.
*--weight* and the options of selection and shape apply to both sides. *--since*
and *--times-from* apply to the side on which they are written. So do *--from*
and *--to*, if both sides have a range.

*--vs*
	End the runs of _BEFORE_, and start those of _AFTER_.

*--fail-on* _QUANTITY_[*:*_FUNCTION_]*=*_LIMIT_
	Exit 1, and print the paths at fault, if _QUANTITY_ rose by more than _LIMIT_
	and that is above the noise. _LIMIT_ is a percentage such as 5%, an amount such
	as +100, +5ms or +1M, or both, as in 5%,+100. A rise must then be over each.
	_QUANTITY_ is *calls*, *time* or any other
	weight. Without _FUNCTION_ the limit is on the sum over the program, and *\**
	puts it on each function. A gate on the time of _FUNCTION_ is on its total time,
	and one with *\** is on the self time of each function that has 1% of the whole.
	A gate that cannot be evaluated is an error. One
	that the runs are too few or too noisy to decide gives a warning. May be
	repeated.

*--normalize* *absolute*|*share*
	Compare the mean of each side's runs (the default), or shares of the whole.

# EXPORTS

pprof
	The sample types are named as the weights, except for those of memory:
	alloc_space, alloc_objects, inuse_space (leaked-bytes) and peak_space. There are
	also folded_calls and library_calls. *--by-thread*, *--by-process* and
	*--by-label* give the samples labels. A file of over 200 million frames is
	refused; *--collapse-recursion* and *--max-depth* make them fewer.

speedscope
	Callees are in the order of their names, so its Time Order view is no timeline.
	For that, open a .perfetto.json file in speedscope.

Perfetto
	Times include the profiler's cost. The file's otherData has the number of its
	events, and says what is missing: dropped_events and longest_dropped_ns for
	*--max-size*; overwritten_events, lost_events and complete_from_ns for the room
	that the run had; untimed_calls; and shortened_events, which were cut to end
	with the event that they began in.

Callgrind
	The function [all] calls the outermost functions, so that they have counts too,
	and [recursion] makes the folded calls. A recursive call has a count and no cost.

# IMPORTS

Text is UTF-8, or UTF-16 with a byte-order mark. Line endings, indents, blank
lines and comments do not matter. Inputs in different units are neither added up
nor compared.

Folded stacks
	Every ";" separates two frames, and the value follows the last blank. If the
	lines end in two numbers, as from difffolded.pl, the second is read, and
	*--event before* reads the first.

perf script
	The periods of cpu-clock and task-clock are times, and other events keep
	their unit. The events of a hybrid processor's two kinds of core are added up,
	and *--event cpu_core/cycles/* reads one kind. perf prints overloads under one
	name, unless it is given *--no-demangle*. *--lines* needs *-F +srcline*. A file
	counts as one process. To compare programs of different names, *--hide* both
	names, since each stack starts with its command.

pprof
	*--event* names the sample type. Negative values are left out with a warning.
	drop_frames and keep_frames are ignored. The old formats of gperftools need
	*pprof -proto* first.

HPROF text
	*cpu=times* has counts, and its times are good to a ten-thousandth of the
	total. What HPROF left out is under [not listed].

An input is refused if it has a line of over 16 MiB, a stack of over 100,000
frames, or over 16 million paths. It may unpack to 16 GiB, and past 256 MiB to
250 times its packed size. A pprof file may have 1 GiB unpacked, 8 million
paths, 200 million frames in all, 256 sample types, 2 MiB in one message, and 4
million each of strings, functions and locations. Its samples may have 64 labels
each, in 20,000 different sets. An Honest Profiler log may have 1 GiB.

# DEBUG FILES

A module or a debug file is used only if its build ID matches, and nothing is
fetched from a network. They are looked for at the module's recorded path, then
in the folders of *IFLAME_DEBUG_PATH*, the trace's folder and _/usr/lib/debug_:
by name, by debuglink and under _.build-id/_. A _.dwo_ file must be beside its
module, or where it was compiled. A _.dwp_ package needs libdw 0.191. Debug
sections may be compressed with zlib or zstd.

# ENVIRONMENT

*COLUMNS*
	Overrides the width of a terminal.

*IFLAME_DEBUG_PATH*
	Further folders in which to look for modules and their debug files.

*IFLAME_SOURCE_PATH*
	The default for *--source-path*.

# EXIT STATUS

0 on success, 1 if a gate fails, and 2 after an error, such as a bad option, an input that cannot
be read, a trace with neither calls nor samples, or a selection
that matches nothing.

# EXAMPLES

```
iflame-cc -O2 app.c && ./a.out && iflame-report --svg
iflame-report --sort p99 --limit 10
iflame-report --tree --focus '^parse$' --thread 'worker*'
iflame-report --tree --weight blocked
iflame-report counts.bin --times-from times.bin --svg
iflame-report --suggest-excludes --max-slowdown 1.3 -o excludes.txt
iflame-report trace*.bin -o all.json
iflame-report diff old/*.bin --vs new/*.bin --fail-on calls=5%
```

# SEE ALSO

*iflame-cc*(1), *iflame*(7), and _docs/tutorial.md_ in iflame's source.
