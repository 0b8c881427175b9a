iflame-cc(1)

# NAME

iflame-cc, iflame-c++, iflame-fortran - compile programs that record their calls

# SYNOPSIS

*iflame-cc* [_OPTION_...] [_COMPILER ARGUMENT_...]

*iflame-c++* [_OPTION_...] [_COMPILER ARGUMENT_...]

*iflame-fortran* [_OPTION_...] [_COMPILER ARGUMENT_...]

# DESCRIPTION

Runs gcc, clang or gfortran so that each function counts its calls, and links
the runtime that records them. The program then writes _trace.bin_, which
*iflame-report*(1) reads.

A compiler plugin, _the pass_, counts calls inline. Each gcc and clang needs its
own, which *iflame-add-compiler*(1) builds if the installation has not. Without
one, each function calls hooks, which is much slower. Objects of both kinds link
together, but library calls have counts only if all the code had the pass.

Use these commands both to compile and to link. A plain compiler refuses to link
their objects, because the program would record nothing.

System headers are not instrumented. Debug lines are added unless a *-g* level
is given. *IFLAME_ENABLED* is defined, and _iflame.h_ is on the include path.
The linker's *--icf=all* is turned off, since it would count several functions as
one. Fortran gets *-falign-loops=32* before your flags.

A system header is one below the compiler's own include folders, _/usr/include_
or _/usr/local/include_. So is one below a folder from *-isystem*, *-idirafter*,
*C_INCLUDE_PATH* or *CPLUS_INCLUDE_PATH*, unless that folder holds the source file.

Build precompiled headers with the wrapper too. For LTO, CMake finds *iflame-gcc-ar* and *iflame-llvm-ar* beside the wrappers.
They cannot see *--iflame-compiler*, so choose the compiler by a variable there.

# OPTIONS

Every other argument goes to the compiler.

*--iflame-compiler*=_CMD_
	The real compiler, with any launcher and flags, such as _ccache gcc_.

*--iflame-exclude*=_NAME_
	Put no hooks in the functions called _NAME_. It is a whole name as reports
	print it, and covers all its overloads and template instances. Write
	_(anonymous namespace)::step_ for such a function, and _step@app.core_ for one in
	a C++20 module. Lambdas inside the function are still counted. Counted functions
	are not inlined into it.

*--iflame-exclude-file*=_TEXT_
	Put no hooks in the files whose path contains _TEXT_. For a file below the
	working folder that is the relative path, unless _TEXT_ starts with a slash.

*--iflame-exclude-from*=_FILE_
	Read exclusions from _FILE_. Each line is a _NAME_, or *file:*_TEXT_. A *#* at
	the start of a line or after a space begins a comment. An exclusion that
	no function or path could match, here or in an option, is an error.

*--iflame-system-headers*
	Instrument system headers too.

*--iflame-no-hooks*
	Add no hooks, and link a program that samples all its threads. Its trace has
	times and no counts; see *--times-from* in *iflame-report*(1).

*--iflame-time-all*
	With the pass, give timestamps to functions that have no call and no loop,
	at a cost in speed. Otherwise they are counted, but have no percentiles and
	no timeline events, and their time comes from samples.

*--iflame-no-pass*
	Count with called hooks, even where a pass fits the compiler.

*--iflame-verbose*
	Print the real commands on standard error.

*--iflame-help*
	Print these options and iflame's version.

# FORTRAN AND OTHER LANGUAGES

Procedures are named as in the source, in lower case: _dgemm_, _solver::step_ in
a module, _solver::step::inner_ for one that _step_ contains, and the main
program by its own name. Exclusions take these names in any case. For MPI, set
*IFLAME_FC* to _mpif90_.

C, C++ and Objective-C are counted, and Fortran under gfortran. Any other source
but assembly is built without counters, with a warning, and needs a command of
its own.

# WITHOUT A PASS

The compiler's own *-finstrument-functions* is used. Reports say so, and name
the package that the pass needs.

- Counts of *const* and *pure* functions can fall short.
- System headers are counted, except gcc's C++ library.
- A C function that is *inline* and *always_inline*, but not *static*, may have
  no count.
- clang can miscount constructors and destructors, and an exception can leave
  an *always_inline* function on the path.
- Tail calls take stack, loops with inlined calls are not vectorized, and a
  count that can only be partial is not marked.
- Inline assembly cannot take the register of the frame pointer. A link that
  asks for *-fPIC* needs it, since hooks take each function's address.
- Exclusions and the program's own hooks are refused. So is a naked function
  that would get hooks, and an *inline* C function with no external definition.
  Mark the first *no_instrument_function*, and make the second *static*.
- Preprocessed sources and C++20 module units are refused under clang, and under
  gcc with *-flto* or *-S*. Fortran is refused with those two options.

# ENVIRONMENT

*IFLAME_CC*, *IFLAME_CXX*, *IFLAME_FC*
	The real compilers. They are *cc*, *c++* and *gfortran* by default, or, when
	the command is reached through a link that is named after a compiler, the
	next one of that name on *PATH*.

*IFLAME_FLAGS*
	Options from the list above. Quotes group words.

*TMPDIR*
	Where temporary files go.

# EXIT STATUS

That of the compiler, or 1 for an error of the wrapper's own.

# EXAMPLES

```
iflame-cc -O2 app.c && ./a.out && iflame-report trace.bin --svg
make CC=iflame-cc CXX=iflame-c++ FC=iflame-fortran F77=iflame-fortran
export IFLAME_CXX='ccache clang++' IFLAME_FLAGS=--iflame-exclude-file=third_party/
CC=iflame-cc CXX=iflame-c++ cmake -B build && cmake --build build
```

# SEE ALSO

*iflame-add-compiler*(1), *iflame-report*(1), and _docs/building.md_ and
_docs/fortran.md_ in iflame's source for recipes and limits.
