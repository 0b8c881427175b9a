# The fuzz target is listed so that every build checks it. fuzz.sh links it with libFuzzer.
reader_test_support = static_library(
  'reader-test-support',
  'builder.c',
  'exercise.c',
  'fuzz.c',
  '../saved/exercise.c',
  dependencies: [commands, test_support],
)

other_suites = {'places': ['slow', 'workloads'], 'sites': ['workloads']}

foreach name : ['damage', 'fixtures', 'heaps', 'identity', 'placement', 'places', 'programs', 'records', 'shares', 'since', 'sites', 'slots', 'times']
  test(
    name,
    executable('test-' + name, name + '.c', link_with: reader_test_support, dependencies: [commands, test_support]),
    env: test_env,
    suite: ['reader'] + other_suites.get(name, []),
    timeout: 600,
  )
endforeach

test(
  'sampled-clock',
  executable('test-sampled', 'sampled.c', dependencies: test_support),
  suite: ['reader', 'clock'],
  kwargs: clock_program,
)
