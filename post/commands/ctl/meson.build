ctl_sources = files('control.c', 'ctl.c')
ctl_dependencies = [report]
microhttpd = dependency('libmicrohttpd', version: '>=0.9.71', required: get_option('serve'))
if microhttpd.found()
  ctl_sources += files('guard.c', 'routes.c', 'serve.c')
  ctl_dependencies += [microhttpd, dependency('threads'), declare_dependency(compile_args: '-DIFLAME_SERVE')]
endif
