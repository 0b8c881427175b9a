project('sample', 'c', 'cpp', default_options: ['buildtype=release', 'werror=true'])
executable('program', 'main.cpp', cpp_pch: 'precompiled/all.h', link_with: library('work', 'work.c'))
