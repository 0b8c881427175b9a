post_sources += files(
  'comparison.c',
  'diff.c',
  'estimate.c',
  'facts.c',
  'findings.c',
  'gates.c',
  'layout.c',
  'noise.c',
  'schedule.c',
  'wording.c',
)
