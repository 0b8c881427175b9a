post_sources += files(
  'callgrind.c',
  'chrome.c',
  'chrome_tracks.c',
  'common.c',
  'pprof.c',
  'pprof_stream.c',
  'speedscope.c',
)
