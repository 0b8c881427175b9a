fs = import('fs')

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
link_guard_literal = '"@0@"'.format(link_guard.replace('"', '\\"'))
foreach name, content : {
  'link_guard.s': link_guard,
  'link_guard.h': '#pragma GCC system_header\n#ifndef __ASSEMBLER__\n__asm__(@0@);\n#endif'.format(link_guard_literal),
}
  configure_file(input: 'link_guard.in', output: name, configuration: {'guard': content}, install_dir: runtime_install_dir)
endforeach

configure_file(input: 'link_guard.in', output: 'link_guard_text.h', configuration: {'guard': '#define LINK_GUARD ' + link_guard_literal})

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
  'clang_jobs.c',
  'command.c',
  'compiler.c',
  'exclusion_entries.c',
  'exclusions.c',
  'gcc_marks.c',
  'gcc_names.c',
  'gcc_redefinitions.c',
  'gcc_stage.c',
  'ir_edit.c',
  'ir_module.c',
  'layout.c',
  'link.c',
  'pass_options.c',
  'passes.c',
  'path.c',
  'process.c',
  'quoting.c',
  'settings.c',
  'system_headers.c',
  'text.c',
  'tokens.c',
  files('../symbolizer/name_key.c'),
  demangler.found() ? files('../symbolizer/demangle.c', '../symbolizer/plain_mangling.c') : [],
  dependencies: demangler,
  c_args: wrapper_c_args,
  include_directories: project_root,
  override_options: wrapper_options,
)

wrappers = []
foreach name, for_cxx : {'iflame-cc': 'false', 'iflame-c++': 'true'}
  wrappers += executable(
    name,
    'main.c',
    c_args: wrapper_c_args + ['-DIFLAME_FOR_CXX=' + for_cxx],
    include_directories: project_root,
    link_with: wrapper_library,
    override_options: wrapper_options,
    install: true,
  )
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
