iflame-add-compiler(1)

# NAME

iflame-add-compiler - build the counting pass for one more gcc or clang

# SYNOPSIS

*iflame-add-compiler* [*--cxx*=_COMMAND_] _COMPILER_ [_ARGUMENT_...]

# DESCRIPTION

*iflame-cc*(1) counts calls cheaply with a compiler plugin, the pass, which fits
one build of one compiler. This command builds the pass for _COMPILER_ in your own
data folder, and needs neither root nor iflame's source. Run it for a compiler
that came after iflame or is not on *PATH*, and again after an upgrade of that
compiler or of iflame.

_COMPILER_ is gcc 12 or later for x86-64 or aarch64, or clang 14 or later. It may
be a link or a script, or have a launcher before it. The same pass serves g++ or
clang++.

The compiler's headers must be installed: _gcc-N-plugin-dev_ or _llvm-N-dev_ on
Debian and Ubuntu. If they are not, the command names the package.

The pass is kept only if a small program that is built with it counts its calls.
For a cross compiler, that program is only compiled.

# OPTIONS

*--cxx*=_COMMAND_
	The C++ compiler that builds the pass, with any flags. By default the first
	of _c++_, _g++_ and _clang++_ on *PATH*. *CXX* is not read.

*--help*
	Print the options.

# FILES

_$XDG_DATA_HOME/iflame/passes/_, by default _~/.local/share/iflame/passes/_
	A folder for each compiler and iflame. Delete one to remove its pass. Those
	for an earlier compiler or iflame are never used.

# EXIT STATUS

0 if the pass works, 1 if it could not be added, and 2 for wrong usage.

# EXAMPLE

```
iflame-add-compiler /opt/gcc-15/bin/gcc
IFLAME_CC=/opt/gcc-15/bin/gcc iflame-cc -O2 app.c
```

# SEE ALSO

*iflame-cc*(1), and _docs/installing.md_ in iflame's source.
