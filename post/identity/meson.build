post_sources += files('counted_functions.c', 'ids.c', 'likeness.c', 'pairing.c')
