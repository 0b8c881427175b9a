post_sources += files('candidates.c', 'excludes.c', 'forecast.c', 'partial_counts.c')
