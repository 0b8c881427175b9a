post_sources += files('candidates.c', 'excludes.c', 'forecast.c')
