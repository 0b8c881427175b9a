heap_tests = {'counts': [], 'allocators': []}
if host_machine.cpu_family() == 'x86_64'
  heap_tests += {
    'divert': files(
      '../../runtime/heap/divert.c',
      '../../runtime/heap/divert_entry.S',
      '../../runtime/heap/divert_x86_64.c',
      '../../runtime/heap/instruction_x86_64.c',
      '../../runtime/system/kernel.c',
      '../../runtime/support/text.c',
    ),
  }
else
  test('heap_divert', skip, args: 'an x86-64 processor', suite: 'heap')
endif

foreach name, sources : heap_tests
  test(
    'heap_' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), sources, dependencies: test_support, link_with: runs),
    env: test_env,
    suite: name == 'allocators' ? ['heap', 'slow'] : 'heap',
    timeout: 1200,
  )
endforeach
