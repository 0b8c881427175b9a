subdir('include')

# A runtime for another processor is installed beside the native one, where the wrapper looks for it.
runtime_target_dir = runtime_install_dir
if meson.is_cross_build()
  runtime_target_dir = runtime_install_dir / host_machine.cpu_family()
endif

# The libc functions that the runtime must hear of; see link/intercept.h.
intercepted = {
  'BEFORE_SETJMP': ['setjmp', '_setjmp', '__sigsetjmp'],
  'BEFORE_LONGJMP': ['longjmp', '_longjmp', 'siglongjmp', '__longjmp_chk'],
  'BEFORE_GETCONTEXT': ['getcontext'],
  'BEFORE_MAKECONTEXT': ['makecontext'],
  'BEFORE_SETCONTEXT': ['setcontext'],
  'BEFORE_SWAPCONTEXT': ['swapcontext'],
  'BEFORE_VFORK': ['vfork'],
  'BEFORE_EXEC': ['execl', 'execle', 'execlp', 'execv', 'execve', 'execvp', 'execvpe', 'fexecve', 'execveat'],
  'BEFORE_EXIT': ['_exit', '_Exit'],
  'BEFORE_CONFINEMENT': ['setuid', 'seteuid', 'setreuid', 'setresuid', 'chroot'],
  'BEFORE_PRCTL': ['prctl'],
  'INSTEAD_OF_SETNAME': ['pthread_setname_np'],
  'INSTEAD_OF_SIGALTSTACK': ['sigaltstack'],
  'INSTEAD_OF_MLOCKALL': ['mlockall'],
  'BEFORE_DLCLOSE': ['dlclose'],
}
has_trampolines = host_machine.cpu_family() in ['x86_64', 'aarch64'] and cc.sizeof('void *') == 8

rows = []
# gcc leaves the index of the unwind tables out of a static program.
link_args = ['-u,iflame_anchor', '--wrap=__gxx_personality_v0', '--eh-frame-hdr']
wrap_sources = []
interposer_sources = []
# An executable gets these after its own libraries, which may define the same names.
entry_sources = {'dynamic': [], 'static': []}
interposer_args = []
if has_trampolines
  foreach what, names : intercepted
    foreach name : names
      rows += 'X(@0@, @1@)'.format(name, what)
      link_args += '--wrap=' + name
    endforeach
  endforeach
  # Asked for by name, so that they are in before any library that could refer to them.
  link_args += '-u,iflame_wrap_entries'
  interposer_args = ['-u,iflame_interposers']
  wrap_sources = files('link/wrapped.c')
  interposer_sources = files('link/interposed.c')
  entry_sources = {
    'dynamic': files('link/interposer_entries.S', 'link/wrap_entries.S'),
    'static': files('link/wrap_entries.S'),
  }
endif
configure_file(input: 'intercepted.h.in', output: 'intercepted.h', configuration: {'rows': ' '.join(rows)})

# The functions of OpenMP libraries that the runtime stands in for; see openmp/entries.h.
openmp_entries = {
  'iflame_gomp_region': [
    'GOMP_parallel', 'GOMP_parallel_reductions', 'GOMP_parallel_sections', 'GOMP_parallel_loop_static',
    'GOMP_parallel_loop_dynamic', 'GOMP_parallel_loop_guided', 'GOMP_parallel_loop_runtime',
    'GOMP_parallel_loop_nonmonotonic_dynamic', 'GOMP_parallel_loop_nonmonotonic_guided',
    'GOMP_parallel_loop_nonmonotonic_runtime', 'GOMP_parallel_loop_maybe_nonmonotonic_runtime', 'GOMP_teams_reg',
  ],
  'iflame_gomp_task': ['GOMP_task', 'GOMP_taskloop', 'GOMP_taskloop_ull'],
  'iflame_kmp_task': ['__kmpc_omp_task_alloc'],
  'iflame_openmp_barrier': [
    'GOMP_barrier', 'GOMP_barrier_cancel', 'GOMP_loop_end', 'GOMP_loop_end_cancel', 'GOMP_sections_end',
    'GOMP_sections_end_cancel', '__kmpc_barrier', '__kmpc_cancel_barrier',
  ],
}
rows = []
static_openmp = {'sources': [], 'args': ['-u,omp_get_thread_num', '-u,omp_get_num_threads', '-u,omp_get_cancellation']}
foreach handler, names : openmp_entries
  foreach name : names
    rows += 'X(@0@, @1@)'.format(name, handler)
    if has_trampolines and name.startswith('GOMP_')
      source = configure_file(
        input: 'openmp/wrap.c.in',
        output: 'static-@0@.c'.format(name),
        configuration: {'name': name, 'handler': handler},
      )
      static_openmp = {
        'sources': static_openmp['sources'] + [source],
        'args': static_openmp['args'] + ['--wrap=' + name, '-u,' + name],
      }
    endif
  endforeach
endforeach
configure_file(
  input: 'link/lines.in',
  output: 'static-openmp.args',
  configuration: {'lines': '\n'.join(static_openmp['args'])},
  install_dir: runtime_target_dir,
)
configure_file(input: 'openmp_entries.h.in', output: 'openmp_entries.h', configuration: {'rows': ' '.join(rows)})

# Whatever the build type, the runtime is optimized, and calls nothing that it does not name.
runtime_options = ['optimization=2', 'b_lto=false', 'b_coverage=false', 'b_pgo=off', 'b_sanitize=none']
runtime_c_args = cc.get_supported_arguments(
  '-ffreestanding',
  '-fasynchronous-unwind-tables', # exceptions pass through it, and a freestanding clang would leave them out
  '-fdebug-default-version=4', # Valgrind 3.19 gives up on a program that holds clang's DWARF 5
  '-fno-ident', # a trace names the compilers that signed the program
  '-fno-stack-protector',
  '-fno-tree-loop-distribute-patterns',
  '-fno-plt',
  '-U_FORTIFY_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
)
# The floating-point flags, traps and rounding mode are the program's. On i686 this would cost 64-bit atomics.
if host_machine.cpu_family() in ['x86_64', 'aarch64']
  runtime_c_args += '-mgeneral-regs-only'
endif
if host_machine.cpu_family() == 'aarch64'
  runtime_c_args += cc.get_supported_arguments('-mno-outline-atomics')
endif

system_sources = files('state/sinks.c', 'support/text.c', 'system/kernel.c', 'system/notes.c', 'system/warn.c')
module_sources = files('link/api.c', 'link/personality.c')
core_sources = system_sources + files(
  'annotate/labels.c',
  'annotate/zones.c',
  'code/code.c',
  'code/generated.c',
  'code/hidden_names.c',
  'code/jit_files.c',
  'code/jit_formats.c',
  'code/lines.c',
  'code/plain_libraries.c',
  'code/ranges.c',
  'heap/accounts.c',
  'heap/allocator.c',
  'heap/blocks.c',
  'heap/calls.c',
  'heap/cells.c',
  'heap/declared.c',
  'heap/divert.c',
  'heap/functions.c',
  'heap/heaps.c',
  'heap/ledger.c',
  'heap/series.c',
  'hooks/hooks.c',
  'inline/blocks.c',
  'inline/rebinding.c',
  'inline/rehearsal.c',
  'inline/routes.c',
  'inline/settling.c',
  'inline/traps.c',
  'link/imports.c',
  'link/runtime.c',
  'openmp/entries.c',
  'openmp/gomp.c',
  'openmp/kmp.c',
  'openmp/frames.c',
  'process/bookkeeping.c',
  'process/calibration.c',
  'process/fatal_signals.c',
  'process/inherited.c',
  'process/locking.c',
  'process/process.c',
  'process/readiness.c',
  'process/recovery.c',
  'process/sandbox.c',
  'process/threads.c',
  'process/windows.c',
  'record/adoption.c',
  'record/calls.c',
  'record/constructs.c',
  'record/countdowns.c',
  'record/fibers.c',
  'record/gaps.c',
  'record/histogram.c',
  'record/holding.c',
  'record/jumps.c',
  'record/overflow.c',
  'record/paths.c',
  'record/rations.c',
  'record/relabelling.c',
  'record/timing.c',
  'record/trees.c',
  'sample/cut_waits.c',
  'sample/filing.c',
  'sample/kernel_time.c',
  'sample/last_call.c',
  'sample/perf.c',
  'sample/sampler.c',
  'sample/samples.c',
  'sample/sightings.c',
  'sample/signal_stack.c',
  'sample/signals.c',
  'sample/sources.c',
  'sample/waits.c',
  'sites/chains.c',
  'sites/sites.c',
  'settings/settings.c',
  'state/children.c',
  'state/label_sets.c',
  'state/phase.c',
  'state/signal_room.c',
  'state/stack.c',
  'state/texts.c',
  'state/thread.c',
  'state/tree.c',
  'store/confinement.c',
  'store/file.c',
  'store/heading.c',
  'store/hidden.c',
  'store/home.c',
  'store/live.c',
  'store/naming.c',
  'store/packing.c',
  'store/room.c',
  'store/rotation.c',
  'store/run.c',
  'store/spans.c',
  'store/store.c',
  'store/sweep.c',
  'store/workers.c',
  'support/bpf.c',
  'support/glob.c',
  'support/job.c',
  'system/actions.c',
  'system/clock.c',
  'system/exports.c',
  'system/filter.c',
  'system/footprint.c',
  'system/lock.c',
  'system/machine.c',
  'system/memory.c',
  'system/proc.c',
  'system/tick.c',
  'system/vectors.c',
  'timeline/breakdowns.c',
  'timeline/events.c',
  'timeline/history.c',
  'timeline/journal.c',
  'timeline/pieces.c',
  'timeline/ring.c',
  'timeline/slowest.c',
  'trace/calls.c',
  'trace/compilers.c',
  'trace/facts.c',
  'trace/functions.c',
  'trace/layouts.c',
  'trace/modules.c',
  'trace/names.c',
  'trace/records.c',
  'trace/snapshot.c',
  'unwind/context.c',
)
if has_trampolines and host_machine.endian() == 'little'
  core_sources += files(
    'unwind/cursor.c',
    'unwind/entries.c',
    'unwind/expression.c',
    'unwind/images.c',
    'unwind/machine_aarch64.c',
    'unwind/machine_x86_64.c',
    'unwind/plans.c',
    'unwind/probe.c',
    'unwind/rules.c',
    'unwind/steps.c',
    'unwind/unwind.c',
  )
else
  core_sources += files('unwind/fallback.c')
endif
if has_trampolines
  core_sources += files('sample/relay.c', 'sample/relay_entries.S')
endif

stub_sources = files('link/pass_stub.c', 'link/stub.c')
if has_trampolines and host_machine.endian() == 'little'
  core_sources += files('inline/traps_@0@.S'.format(host_machine.cpu_family()))
  stub_sources += files('link/pass_stub_entries.S')
  core_sources += files('heap/divert_@0@.c'.format(host_machine.cpu_family()), 'heap/divert_entry.S')
  core_sources += host_machine.cpu_family() == 'x86_64' ? files('heap/instruction_x86_64.c') : []
endif

runtime_kwargs = {
  'gnu_symbol_visibility': 'hidden',
  'include_directories': project_root,
  'override_options': runtime_options,
}
lock_sources = files('locks/blame.c', 'locks/calls.c', 'locks/places.c', 'locks/records.c', 'locks/table.c')
executable_core = static_library(
  'iflame-core',
  core_sources + lock_sources + wrap_sources + files('link/executable.c', 'link/pass_stub.c'),
  c_args: runtime_c_args + ['-DIFLAME_IN_EXECUTABLE'],
  pic: true,
  kwargs: runtime_kwargs,
)
core_object = custom_target(
  'iflame-core.o',
  input: executable_core,
  output: 'iflame-core.o',
  command: cc.cmd_array() + ['-r', '-nostdlib', '-Wl,--build-id=none', '-T', files('link/runtime.ld'), '-o', '@OUTPUT@'] +
  ['-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive'],
  depend_files: 'link/runtime.ld',
)

in_executable = ['-DIFLAME_IN_EXECUTABLE']
executable_sources = files('link/libc_calls.c', 'link/no_hooks.c', 'link/old_glibc.c', 'link/threads.c')
# The names of link/libc_calls.c. A static executable gets by --wrap those that no program would define itself.
libc_words = ['open', 'creat', 'signal', 'clone', 'syscall']
libc_terms = [
  'open64', 'openat', 'openat64', 'creat64', 'fopen', 'fopen64', 'freopen', 'freopen64',
  'sigaction', 'bsd_signal', 'ssignal', 'sysv_signal', '__sysv_signal', '_Fork',
]
# Those of link/threads.c, which every processor has.
thread_names = ['pthread_create', 'pthread_cancel', 'thrd_create']
# Those of link/lock_calls.c, which defines the first list itself.
lock_names = []
foreach stem, endings : {
  'pthread_mutex_': ['lock', 'timedlock', 'trylock', 'unlock', 'init', 'destroy'],
  'pthread_rwlock_': [
    'rdlock', 'timedrdlock', 'tryrdlock', 'wrlock', 'timedwrlock', 'trywrlock',
    'unlock', 'init', 'destroy',
  ],
  'pthread_cond_': ['wait', 'timedwait', 'init', 'destroy', 'signal', 'broadcast'],
}
  foreach ending : has_trampolines ? endings : []
    lock_names += stem + ending
  endforeach
endforeach
libc_words += [
  'mtx_lock', 'mtx_timedlock', 'mtx_trylock', 'mtx_unlock', 'mtx_init', 'mtx_destroy', 'cnd_wait', 'cnd_timedwait',
]
# An older glibc lacks these, and so a program must be able to do without their objects; see wrapper/c_library.c.
libc_terms += [
  'pthread_mutex_clocklock', 'pthread_rwlock_clockrdlock', 'pthread_rwlock_clockwrlock', 'pthread_cond_clockwait',
]
libc_archives = {}
foreach kind, names : {'dynamic': libc_words + libc_terms + ['sigset', 'daemon', 'execveat'], 'static': libc_words + libc_terms}
  archive = {
    'sources': entry_sources[kind] + files('link/lock_calls.c'),
    'c_args': in_executable + (kind == 'static' ? ['-DIFLAME_STATIC'] : []),
    'args': ['-u,iflame_lock_calls_start'],
  }
  foreach name : lock_names
    archive += {'args': archive['args'] + ['-u,' + name] + (kind == 'static' ? ['--wrap=' + name] : [])}
  endforeach
  foreach name : names + thread_names
    is_in_c = name in thread_names
    is_wrapped = kind == 'static' and name in libc_terms + thread_names
    symbol = is_wrapped ? '__wrap_' + name : name
    source = configure_file(
      input: is_in_c ? 'link/thread_name.c.in' : 'link/libc_name.S.in',
      output: '@0@-@1@.@2@'.format(kind, name, is_in_c ? 'c' : 'S'),
      configuration: {'name': name, 'symbol': symbol},
    )
    # lld 14 takes no member out of an archive for a name that only __real_ refers to.
    args = ['-u,' + symbol] + (is_wrapped ? ['--wrap=' + name, '-u,' + name] : [])
    args = has_trampolines or is_in_c ? args : []
    archive += {'sources': archive['sources'] + [source], 'args': archive['args'] + args}
  endforeach
  libc_archives += {kind + '-libc': archive}
  libc_archives += {kind + '-libc-weak': {'sources': archive['sources'], 'c_args': archive['c_args'] + ['-DIFLAME_WEAK']}}
endforeach
runtime_archives = libc_archives + {
  'dynamic': {
    'sources': [core_object, module_sources, interposer_sources, executable_sources],
    'c_args': in_executable,
    'args': link_args + interposer_args,
  },
  'static': {
    'sources': [core_object, module_sources, executable_sources, static_openmp['sources']],
    'c_args': in_executable + ['-DIFLAME_STATIC'],
    'args': link_args,
  },
  'module': {
    'sources': [system_sources, module_sources, wrap_sources, entry_sources['static'], stub_sources],
    'c_args': [],
    'args': link_args,
  },
}
runtime_targets = [iflame_header]
foreach kind, archive : runtime_archives
  runtime_targets += static_library(
    'iflame-' + kind,
    archive['sources'],
    c_args: runtime_c_args + archive['c_args'],
    pic: true,
    install: true,
    install_dir: runtime_target_dir,
    kwargs: runtime_kwargs,
  )
  if 'args' in archive
    configure_file(
      input: 'link/lines.in',
      output: kind + '.args',
      configuration: {'lines': '\n'.join(archive['args'])},
      install_dir: runtime_target_dir,
    )
  endif
endforeach

runtime_targets += shared_library(
  'iflame',
  core_sources + files('link/library.c', 'link/threads.c'),
  c_args: runtime_c_args,
  link_args: ['-Wl,-z,nodelete', '-Wl,-z,now', '-Wl,--version-script=' + meson.current_source_dir() / 'link/library.map'] +
  # Without libc in the link, no reference asks for a symbol version, and so it loads under an older glibc too.
  ['-nodefaultlibs', '-Wl,-z,undefs,--no-as-needed,-l:libpthread.so.0,-l:libdl.so.2,-l:libc_nonshared.a', '-lgcc'],
  link_depends: 'link/library.map',
  install: true,
  install_dir: runtime_target_dir,
  kwargs: runtime_kwargs,
)
