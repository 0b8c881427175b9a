post_sources += files(
  'call_sites.c',
  'fields.c',
  'functions.c',
  'label_totals.c',
  'lanes.c',
  'locks.c',
  'modules.c',
  'ranking.c',
  'share.c',
  'slow_calls.c',
  'subject.c',
  'view.c',
)
