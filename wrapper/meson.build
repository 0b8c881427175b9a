fs = import('fs')

# The guard makes a link fail unless the wrapper does it: with the C library's empty hooks, the program would
# silently record nothing. The reference is in a note because linkers never discard those.
link_guard_symbol = 'iflame_objects_must_be_linked_by_iflame_cc_or_iflame_cxx'
link_guard = '; '.join(
  '.pushsection .note.iflame.guard,"a",%note',
  '.balign 4',
  '.long 10, 4, 1',
  '.asciz "iflame-cc"',
  '.balign 4',
  '.hidden ' + link_guard_symbol,
  '.long @0@ - .'.format(link_guard_symbol),
  '.popsection',
)

# Without a pass, the guard comes with a build note such as called-hooks=gcc-12, for the report.
assembly = {
  'guard': link_guard,
  'note_start': '; '.join(
    '.pushsection .note.iflame.build,"a",%note',
    '.balign 4',
    '.long 7, 3f - 2f, 2',
    '.asciz "iflame"',
    '.balign 4',
    '2: .ascii "called-hooks="',
  ),
  'note_end': '3: .balign 4; .popsection',
}
in_strings = {}
foreach name, text : assembly
  in_strings += {name: text.replace('"', '\\"')}
endforeach
configure_file(input: 'link_guard.s.in', output: '@BASENAME@', configuration: assembly, install_dir: runtime_install_dir)
configure_file(input: 'link_guard.h.in', output: '@BASENAME@', configuration: in_strings, install_dir: runtime_install_dir)
subdir('settings')
subdir('no_pass/bits')

# The prefix's include folder would show the compiler other packages' headers too.
install_data('../runtime/include/iflame.h', install_dir: runtime_install_dir / 'include')

# The way from the commands to the runtime is relative, so that an installation can be moved.
bindir = get_option('bindir')
runtime_dir = runtime_install_dir
if fs.is_absolute(bindir) or fs.is_absolute(runtime_dir)
  bindir = get_option('prefix') / bindir
  runtime_dir = get_option('prefix') / runtime_dir
endif
runtime_from_bindir = ''
foreach part : bindir.split('/')
  runtime_from_bindir += part in ['', '.'] ? '' : '../'
endforeach
runtime_from_bindir += runtime_dir

# Exclusions use the very names that reports print. A cross build may have to do without them for C++.
demangler = cc.find_library('iberty', has_headers: 'libiberty/demangle.h', required: get_option('report'))

wrapper_c_args = [
  '-DIFLAME_CAN_DEMANGLE=@0@'.format(demangler.found().to_int()),
  '-DIFLAME_CPU="@0@"'.format(host_machine.cpu_family()),
  '-DIFLAME_RUNTIME_FROM_BINDIR="@0@"'.format(runtime_from_bindir),
  '-DIFLAME_LINK_GUARD_SYMBOL="@0@"'.format(link_guard_symbol),
]

# The wrapper frees nothing, which LeakSanitizer would turn into a failed compile.
wrapper_options = ['b_sanitize=none']

wrapper_library = static_library(
  'wrapper',
  'build.c',
  'c_library.c',
  'called_hooks.c',
  'command.c',
  'compiler.c',
  'languages.c',
  'layout.c',
  'link.c',
  'link_failure.c',
  'pass_options.c',
  'passes.c',
  'settings/exclusion_entries.c',
  'settings/exclusions.c',
  'settings/settings.c',
  'source_search.c',
  'support/path.c',
  'support/process.c',
  'support/quoting.c',
  'support/text.c',
  'system_headers.c',
  files('../symbolizer/names/fortran.c', '../symbolizer/names/name_key.c'),
  demangler.found() ? files('../symbolizer/names/demangle.c', '../symbolizer/names/plain_mangling.c') : [],
  dependencies: demangler,
  c_args: wrapper_c_args,
  include_directories: project_root,
  override_options: wrapper_options,
)

wrapper_commands = []
foreach name, language : {'iflame-cc': 'C', 'iflame-c++': 'CXX', 'iflame-fortran': 'FORTRAN'}
  wrapper_commands += [[name, 'main.c', ['-DIFLAME_LANGUAGE=LANGUAGE_' + language]]]
endforeach
foreach family : ['gcc', 'llvm']
  foreach job : ['ar', 'ranlib']
    definitions = [f'-DIFLAME_FAMILY="@family@"', f'-DIFLAME_JOB="@job@"']
    wrapper_commands += [[f'iflame-@family@-@job@', 'archiver.c', definitions]]
  endforeach
endforeach
# By name. post/ adds its own.
programs = {}
foreach command : wrapper_commands
  program = executable(
    command[0],
    command[1],
    c_args: wrapper_c_args + command[2],
    include_directories: project_root,
    link_with: wrapper_library,
    override_options: wrapper_options,
    install: true,
  )
  programs += {command[0]: program}
endforeach

subdir('pass')
if has_passes
  configure_file(
    input: 'add_compiler.sh',
    output: 'iflame-add-compiler',
    configuration: {'VERSION': meson.project_version(), 'RUNTIME_FROM_BINDIR': runtime_from_bindir},
    install_dir: get_option('bindir'),
  )
endif
