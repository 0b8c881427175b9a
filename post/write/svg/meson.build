post_sources += files()
