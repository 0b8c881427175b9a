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
	*all* times every call. *off* only counts. The pass never times a
	function with no call and no loop, unless it was compiled with
	*--iflame-time-all*.

*IFLAME_SAMPLE*
	How often each thread is sampled, in a second of its CPU time: a rate of up
	to 20000, or *off*. *auto*, the default, is 997, or off with
	*IFLAME_TIMING=off* and under Valgrind. Sampling also tells running from waiting.

*IFLAME_SAMPLER*
	*perf* uses perf events, and a CPU-time timer where they are refused.
	*timer* never asks for them. *auto*, the default, is *perf* unless a seccomp
	filter is in force.

*IFLAME_UNWIND*
	How samples find the calls within uninstrumented code: *off*, *fp* by frame
	pointers, or *dwarf* by unwind tables. *auto*, the default, is *dwarf* in a
	build without hooks, and else *off*. Unwinding slows the calls that the pass
	counts. For *fp*, compile with *-fno-omit-frame-pointer*.

*IFLAME_START*
	*on* by default. *paused* records nothing until *iflame_resume*(3) or
	*iflame-ctl resume*.

*IFLAME_ALLOC*
	*off* by default. *on* charges each allocation by *malloc*(3), its kin and
	C++'s *new* to its call path, for the memory weights of *iflame-report*(1).

*IFLAME_THREADS*
	*all* by default, or patterns of the names of the threads to record,
	separated by commas. A thread is judged at its first counted call, and again
	whenever its name changes.

*IFLAME_TIMELINE*
	How many of its latest events each thread keeps: *auto*, the default, up to
	256K of them; a size such as *64M*; *all*; or *off*. A size and *all* are
	beside the budget of *IFLAME_MAX_SIZE*.

*IFLAME_CLOCK*
	*auto*, the default, uses the processor's cycle counter where it is
	invariant. *monotonic* always uses CLOCK_MONOTONIC, for machines whose cores'
	counters disagree.

*IFLAME_MAX_SIZE*
	The budget for the trace, in bytes or with *K*, *M* or *G*: 256M by default,
	and taken as at least 64K and at most 16G. As it fills, recursion is folded
	sooner, and then calls on new paths are counted and timed by function, under
	*[truncated]*. Room is kept for each function's first path. Only counts and
	the names of functions can take a trace beyond the budget.

*IFLAME_TAGS*
	_KEY_=_VALUE_ pairs, separated by commas, to store with the run, in up to
	2 KiB. No other part of the environment is stored.

*IFLAME_LIVE*
	*on* by default. *off* keeps the trace in private memory and writes it at
	the end, so SIGKILL loses it.

# SIGNALS

The sampler uses signal 32, which glibc keeps for *pthread_cancel*(3) and hides
from programs. It runs on an alternate stack of iflame's, which
*sigaltstack*(2) does not show to a program that was built with the wrappers.

The signal follows CPU time, so from Linux 5.9 on it makes no call fail with
EINTR. While a sample is taken, the thread blocks all signals. On aarch64,
*sigsuspend*(2), *ppoll*(2) and their kin may return before the program's handler
has run, if its signal meets the sampler's. Up to 4,096 threads are sampled at a
time.

An alternate stack that is set by inline assembly, under a sanitizer, or by a
host that was not built with the wrappers, is not hidden. The sampler's signal
arrives on it, so disable such a stack before you free it.

While a fatal signal, such as SIGINT or SIGSEGV, has its default action,
a handler stands in for that. It finishes the trace, and the signal then ends
the process. *sigaction*(2) does not show this handler.

# TRACE NAMES

Every process has a trace of its own. With the default name, or likewise with
another:

_trace.bin_
	The latest run.

_trace.bin.old_
	The run before it. Earlier runs are not kept, so give a batch of short
	runs, such as a test suite, a folder.

_trace.rankN.bin_
	Rank N of an MPI or Slurm job. Its children and its earlier run are named
	after it in the same way. The rank is the first that is set of
	*OMPI_COMM_WORLD_RANK*, *PMI_RANK*, *PMIX_RANK*, *PALS_RANKID* and *SLURM_PROCID*.
	A job of one rank writes _trace.bin_.

_trace.PID.bin_, or _trace.PID.N.bin_ if that exists
	A forked or executed child, a process that found the name in use by a living
	one or by a file that is no trace, and every process when the output is a
	folder.

_.iflame-UID/_
	The files that running processes record into. Until a process ends, and for
	good after SIGKILL, its trace only points to one of these. Use *iflame-ctl*(1)
	*snapshot* to copy such a trace. Unless the trace is on ext4, XFS or tmpfs,
	this folder is in _/var/tmp_, _/tmp_ or _/dev/shm_.

A forked child's trace begins with its first call or return, under the calls
that were open at the fork. Give *iflame-report*(1) the folder to merge a run's
traces. All its children share one budget of *IFLAME_MAX_SIZE*.

# THREADS

Each thread has a call tree of its own. After 256 threads, or a quarter of the
budget, a new thread goes on in the tree of one that has ended. The tree's name
then keeps what their names have in common, as in _worker\*_.

# WHEN RECORDING FAILS

A full disk, a file size limit, an unwritable folder or a lack of memory or
descriptors does not end the program. It prints one warning, and tries again
later. While the trace cannot grow, calls on new paths are counted under
*[truncated]*, and the report says why. A run never takes more of a disk than
it leaves free.

The trace of a running program may be moved, deleted or written over. If another
file has its name when the process ends, the trace becomes _trace.PID.bin_.

# SECCOMP

Once a program has set a filter, iflame makes only the system calls that the
filter allows. It always needs rt_sigreturn unless sampling is off,
rt_sigprocmask if the program handles signals, and getpid if it calls vfork.
Without newfstatat, mmap, pread64 and pwrite64, the trace may be unable to grow
or to replace its pointer. Without clock_gettime and getrusage, the timer takes
no samples. In place of strict mode, the program gets a filter that allows the
same four calls.

iflame cannot read a filter that is set before the program starts or by inline
assembly. Nor can it read one from libseccomp, if the executable was built
without the wrappers, has a sanitizer or exports no symbols.

# SECURITY

A program that gains privileges from setuid, setgid or file capabilities records
nothing. Only its owner can read or write a trace.

A symbolic link at the trace's name is neither followed nor replaced: the trace
gets a numbered name. A link to a folder is followed only if *IFLAME_OUTPUT*
names it and it belongs to the user or to root.

The trace takes a descriptor only for a moment, when it grows. A process that
changes its user or root folder keeps up to three open, numbered 1021 to 1023 or
as near as they can be, for its own trace and those of its later children. None
is of a folder. If it closes them, its trace cannot grow, and its children need
a folder that they can write to.

# SEE ALSO

*iflame-cc*(1), *iflame-report*(1), *iflame*(3)
