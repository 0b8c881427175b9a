post_sources += files('regions.c', 'shares.c', 'times.c')
