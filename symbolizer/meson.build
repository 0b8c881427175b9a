libiberty = cc.find_library('iberty', has_headers: 'libiberty/demangle.h')
symbolizer_libraries = [dependency('libdw'), dependency('libelf'), dependency('libxxhash'), dependency('libzstd'), dependency('zlib'), libiberty]

symbolizer = declare_dependency(
  link_with: static_library(
    'symbolizer',
    'counting_code.c',
    'debug_file.c',
    'debug_info.c',
    'elf_file.c',
    'function_bounds.c',
    'left_out.c',
    'names/demangle.c',
    'names/fortran.c',
    'names/name_key.c',
    'names/plain_mangling.c',
    'public_name.c',
    'range_table.c',
    'source_path.c',
    'stubs.c',
    'symbol_table.c',
    'symbolizer.c',
    'variables.c',
    'zstd_sections.c',
    dependencies: symbolizer_libraries,
    include_directories: project_root,
  ),
  dependencies: symbolizer_libraries,
  include_directories: project_root,
)
