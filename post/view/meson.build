post_sources += files(
  'fields.c',
  'functions.c',
  'label_totals.c',
  'lanes.c',
  'locks.c',
  'ranking.c',
  'share.c',
  'slow_calls.c',
  'subject.c',
  'view.c',
)
