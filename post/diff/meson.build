post_sources += files(
  'comparison.c',
  'diff.c',
  'facts.c',
  'findings.c',
  'gates.c',
  'noise.c',
  'regression.c',
  'rows.c',
  'schedule.c',
  'translation.c',
  'wording.c',
)
