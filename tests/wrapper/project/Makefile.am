bin_PROGRAMS = program
program_SOURCES = main.cpp
program_LDADD = libwork.la
lib_LTLIBRARIES = libwork.la
libwork_la_SOURCES = work.c
libwork_la_LDFLAGS = -no-undefined -export-symbols-regex '^work$$'
# Makes libtool link the library as C++, which it does with -nostdlib.
nodist_EXTRA_libwork_la_SOURCES = none.cpp
