post_sources += files('arena.c', 'durations.c', 'error.c', 'map.c', 'memory.c', 'numbers.c', 'text.c', 'utf8.c')
