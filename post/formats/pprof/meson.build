pprof_generated = custom_target(
  input: 'profile.proto',
  output: ['profile.pb-c.c', 'profile.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)
protobuf = dependency('libprotobuf-c')

post_dependencies += [
  dependency('zlib'),
  declare_dependency(
    sources: pprof_generated[1],
    link_with: static_library('pprof-messages', pprof_generated, c_args: '-w', dependencies: protobuf),
    dependencies: protobuf,
  ),
]
post_sources += files(
  'read.c',
  'read_file.c',
  'read_frames.c',
  'read_threads.c',
  'read_types.c',
  'write.c',
  'write_stream.c',
)
