foreach name : ['brief_times', 'call_sites', 'calls', 'cleanups', 'compiling', 'jumps', 'random']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    'compilers.c',
    dependencies: test_support,
    link_with: toolchains,
  )
  foreach compiler, toolchain : {'gcc': '0', 'clang': '1', 'clang-19': '2'}
    toolchain_env = test_env
    toolchain_env.set('TEST_TOOLCHAIN', toolchain)
    test(
      '@0@ under @1@'.format(name, compiler),
      program,
      args: name == 'call_sites' ? ['--no-clock'] : [],
      env: toolchain_env,
      suite: name == 'cleanups' ? 'pass' : ['pass', 'slow'],
      timeout: 1200,
    )
  endforeach
  if name == 'call_sites'
    test('call_sites-clock', program, suite: ['pass', 'clock'], kwargs: clock_test)
  endif
endforeach

program = executable(
  'test_library_calls',
  'test_library_calls.c',
  'compilers.c',
  dependencies: test_support,
  link_with: toolchains,
)
foreach compiler, toolchain : {'gcc': '0', 'clang': '1'}
  toolchain_env = test_env
  toolchain_env.set('TEST_TOOLCHAIN', toolchain)
  name = 'library calls under ' + compiler
  test(name, program, args: '--no-clock', env: toolchain_env, suite: ['pass', 'slow'], timeout: 300)
  test(name + ', clock', program, suite: ['pass', 'clock'], kwargs: clock_test + {'env': toolchain_env})
endforeach
