runs = static_library('test-runs', 'runs.c', dependencies: test_support)

subjects = {
  'process': ['bpf', 'children', 'endings', 'failures', 'files', 'filters', 'host', 'permissions', 'processes', 'settings'],
  'recording': ['calls', 'fibers', 'histogram', 'labels', 'open_calls', 'scale', 'signals', 'since', 'walk', 'windows', 'zones'],
  'sampling': ['cpu_time', 'generated', 'libraries', 'ranges', 'sampling', 'unwind', 'unwind_sampling', 'waits'],
}

slow = ['endings', 'files', 'filters', 'generated', 'host', 'libraries', 'processes', 'sampling', 'scale', 'signals', 'unwind', 'walk']
with_clock_tests = ['cpu_time', 'filters', 'labels', 'sampling', 'since', 'windows', 'zones']
with_only_clock_tests = ['unwind_sampling', 'waits']

# These compile the parts of the runtime that they test.
parts = {
  'bpf': files('../../runtime/support/bpf.c'),
  'histogram': files('../../runtime/record/histogram.c'),
  'ranges': files('../../runtime/code/ranges.c', '../../runtime/support/text.c'),
}

foreach subject, names : subjects
  foreach name : names
    program = executable(
      'test_' + name,
      subject / 'test_@0@.c'.format(name),
      parts.get(name, []),
      dependencies: test_support,
      link_with: runs,
    )
    if name not in with_only_clock_tests
      test(
        name,
        program,
        args: name in with_clock_tests ? '--no-clock' : [],
        env: test_env,
        suite: name in slow ? ['runtime', 'slow'] : 'runtime',
        timeout: 1200,
      )
    endif
    if name in with_clock_tests + with_only_clock_tests
      entry = name in with_clock_tests ? clock_test : clock_program
      test(name + '-clock', program, suite: ['runtime', 'clock'], kwargs: entry)
    endif
  endforeach
endforeach
