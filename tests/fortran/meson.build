foreach name : ['building', 'counts', 'names']
  test(
    'fortran-' + name,
    executable('test_fortran_' + name, 'test_@0@.c'.format(name), 'programs.c', dependencies: [symbolizer, test_support]),
    env: test_env,
    suite: name == 'building' ? ['fortran', 'slow'] : 'fortran',
    timeout: 600,
  )
endforeach
