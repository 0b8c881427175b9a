iflame(7)

# NAME

iflame - how an instrumented program records its trace

# DESCRIPTION

A program built with *iflame-cc*(1) counts and times its calls in a trace, which
*iflame-report*(1) reads. The trace is updated in place. It can be read while
the program runs, and keeps every count if the program crashes or is killed.

# ENVIRONMENT

The variables are read once, when the program starts. An empty one counts as
unset. A bad value gets one warning, and the default.

*IFLAME_OUTPUT*
	Where the trace goes: _trace.bin_ by default. A relative path starts from
	the folder that the program started in. In the path, *%p* is the process ID,
	*%h* the host, *%e* the program's name, *%r* the MPI rank (or 0) and *%%* a
	percent sign.

	A folder gives every process a new file in it; end the path with */* to have
	the folder made. *none* and _/dev/null_ record nothing.

*IFLAME_TIMING*
	*auto*, the default, times every call until its path proves frequent and
	short, and from then on a random few; reports mark those times as estimates.
	*all* times every call. *off* only counts.

*IFLAME_SAMPLE*
	How often each thread is sampled, in a second of its CPU time: a rate of up
	to 20000, or *off*. *auto*, the default, is 997, or off with
	*IFLAME_TIMING=off*. Sampling also tells running from waiting.

*IFLAME_SAMPLER*
	*perf* uses perf events, and a CPU-time timer where they are refused.
	*timer* never asks for them. *auto*, the default, is *perf* unless a seccomp
	filter is in force.

*IFLAME_UNWIND*
	How samples find the calls within uninstrumented code: *off*, *fp* by frame
	pointers, or *dwarf* by unwind tables. *auto*, the default, is *dwarf* in a
	build without hooks, and else *off*.

*IFLAME_START*
	*on* by default. *paused* records nothing until *iflame_resume*(3) or
	*iflame-ctl resume*.

*IFLAME_ALLOC*
	*off* by default. *on* charges each allocation by *malloc*(3), its kin and
	C++'s *new* to its call path, for the memory weights of *iflame-report*(1).

*IFLAME_THREADS*
	*all* by default, or patterns of the names of the threads to record,
	separated by commas.

*IFLAME_TIMELINE*
	How many of its latest events each thread keeps: *auto*, the default, up to
	256K of them; a size such as *64M*; *all*; or *off*. A size and *all* are
	beside the budget of *IFLAME_MAX_SIZE*.

*IFLAME_CLOCK*
	*auto*, the default, uses the processor's cycle counter where it is
	invariant. *monotonic* always uses CLOCK_MONOTONIC.

*IFLAME_MAX_SIZE*
	The budget for the trace, in bytes or with *K*, *M* or *G*: 256M by default,
	and taken as at least 64K and at most 16G. Past it, calls on new paths are
	counted by function, under *[truncated]*. Only those counts and the names of
	functions can take a trace beyond it.

*IFLAME_TAGS*
	_KEY_=_VALUE_ pairs, separated by commas, to store with the run. No other
	part of the environment is stored.

*IFLAME_LIVE*
	*on* by default. *off* keeps the trace in private memory and writes it at
	exit or exec, so a crash or kill loses it. That is chosen by itself on
	network and FUSE file systems.

# SIGNALS

The sampler uses signal 32, which glibc keeps for *pthread_cancel*(3) and hides
from programs. It runs on an alternate stack. While a thread has one of its own
that is too small for two signal frames and 4 KiB, it gets no such signal.

# TRACE NAMES

Every process has a trace of its own. With the default name, or likewise with
another:

_trace.bin_
	The latest run.

_trace.bin.old_
	What was there before it. Earlier runs are not kept, so give a batch of short
	runs, such as a test suite, a folder.

_trace.rankN.bin_
	Rank N of an MPI or Slurm job. Its children and its earlier run are named
	after it in the same way.

_trace.PID.bin_, or _trace.PID.N.bin_ if that exists
	A forked or executed child, a process that found the name in use by a living
	one, and every process when the output is a folder.

A forked child's trace begins with its first call or return, under the calls
that were open at the fork. Give *iflame-report*(1) several traces to merge them.

# WHEN RECORDING FAILS

A full disk, a file size limit, an unwritable folder, a deleted trace or a lack
of memory or descriptors does not end the program. It prints one warning. If the
trace exists but cannot grow, calls on new paths are counted under
*[truncated]*, and the report says why. A live trace may be moved within its
file system.

Do not truncate a live trace, as *cp*(1) onto it or the shell's *>* would: the
program then dies of SIGBUS. With *IFLAME_LIVE=off* it does not.

# SECURITY

A program that gains privileges from setuid, setgid or file capabilities records
nothing. Only its owner can read or write a trace.

A symbolic link at the trace's name is neither followed nor replaced: the trace
gets a numbered name. A link to a folder is followed only if *IFLAME_OUTPUT*
names it and it belongs to the user or to root.

The trace takes a descriptor only for a moment, when it grows. A process that
changes its user or root folder keeps one open, numbered 1023 or as near as it
can be; if it closes that, the trace cannot grow. Its later children need a
folder that they can write to.

# SEE ALSO

*iflame-cc*(1), *iflame-report*(1), *iflame*(3)
