post_sources += files('counted_functions.c', 'description.c', 'ids.c', 'matcher.c', 'regions.c', 'rules.c', 'shared_functions.c')
