#include "post/read/foreign.h"

#include "post/support/text.h"

#include <fnmatch.h>
#include <string.h>

#define READABLE                                                                                             \
    "iflame-report reads its own traces, folded stacks, 'perf script' text, pprof, HPROF text and Honest "   \
    "Profiler logs."
#define RECORD "To profile the program with iflame, build it with iflame-cc, run it, and name its trace.bin."
#define RECORD_MEMORY "To profile memory with iflame, build with iflame-cc and run with IFLAME_ALLOC=on."
#define NAME_SOURCE "Name the trace or profile that it was made from. To pass one on, save it with --trace."
#define PERF_SCRIPT "Read the recording itself: perf script -i perf.data | iflame-report -"
#define UNPACK(command) "Unpack it, as in: " command " FILE | iflame-report -"
#define FOLD(script) "Fold it first, as with " script "."
#define TO_PPROF "Convert it: pprof -proto PROGRAM FILE | iflame-report -"

#define MAGIC(bytes) .magic = (bytes), .length = sizeof(bytes) - 1

static const struct {
    struct foreign_format format;
    const char *magic;
    size_t length, offset;
} binaries[] = {
    {{"a program", "Run it, and name the trace.bin that it writes."}, MAGIC("\177ELF")},
    {{"perf's binary data", "Convert it: perf script -i FILE | iflame-report -"}, MAGIC("PERFILE2")},
    {{"binary HPROF", "Record with -agentlib:hprof=cpu=samples,format=a."}, MAGIC("JAVA PROFILE 1.0.1\0")},
    {{"binary HPROF", "Record with -agentlib:hprof=cpu=samples,format=a."}, MAGIC("JAVA PROFILE 1.0.2\0")},
    {{"a Java Flight Recorder (JFR) file", FOLD("async-profiler's 'jfrconv -o collapsed'")}, MAGIC("FLR\0")},
    {{"gprof's gmon.out", RECORD}, MAGIC("gmon\1\0\0\0")},
    {{"gcov's coverage data", RECORD}, MAGIC("adcg*")},
    {{"gcov's coverage notes", RECORD}, MAGIC("oncg*")},
    {{"LLVM's raw profile data", RECORD}, MAGIC("\201rforpl\377")},
    {{"LLVM's indexed profile data", RECORD}, MAGIC("\377lprofi\201")},
    {{"a part of a uftrace recording", "Convert it: uftrace dump --flame-graph | iflame-report -"},
     MAGIC("Ftrace!\0")},
    {{"trace-cmd's binary data", READABLE}, MAGIC("\027\010Dtracing")},
    {{"a gperftools profile", TO_PPROF}, MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")},
    {{"a Python cProfile file", FOLD("'flameprof --format=log'")}, MAGIC("\373\251\003")},
    {{"a Python cProfile file", FOLD("'flameprof --format=log'")}, MAGIC("\373)\003")},
    {{"an SQLite database", READABLE}, MAGIC("SQLite format 3\0")},
    {{"a zip archive", UNPACK("unzip -p")}, MAGIC("PK\3\4")},
    {{"a tar archive", "Unpack it with 'tar xf FILE', and name the files in it."},
     MAGIC("ustar\0"),
     .offset = 257},
    {{"a tar archive", "Unpack it with 'tar xf FILE', and name the files in it."},
     MAGIC("ustar  \0"),
     .offset = 257},
    {{"a 7z archive", UNPACK("7z x -so")}, MAGIC("7z\274\257\047\034")},
    {{"a file packed with xz", UNPACK("xz -dc")}, MAGIC("\3757zXZ\0")},
    {{"a file packed with zstd", UNPACK("zstd -dc")}, MAGIC("\050\265\057\375")},
    {{"a file packed with lz4", UNPACK("lz4 -dc")}, MAGIC("\004\042\115\030")},
    {{"a file packed with bzip2", UNPACK("bzip2 -dc")}, MAGIC("1AY&SY"), .offset = 4},
    {{"a file packed twice with gzip", UNPACK("gzip -dc")}, MAGIC("\037\213\010")},
    {{"a static library", RECORD}, MAGIC("!<arch>\n")},
    {{"a PNG picture", NAME_SOURCE}, MAGIC("\211PNG")},
    {{"a JPEG picture", NAME_SOURCE}, MAGIC("\377\330\377")},
    {{"a PDF document", READABLE}, MAGIC("%PDF-")},
};

enum { MARKS_MAX = 4 };

/* A mark is a shell pattern for a whole line. The first row that fits wins. */
static const struct {
    struct foreign_format format;
    const char *marks[MARKS_MAX];
} texts[] = {
    {{"a callgrind profile", "Open it with KCachegrind or callgrind_annotate. " RECORD},
     {"# callgrind format*", "creator: callgrind*", "creator: xdebug*", "positions: *"}},
    {{"a cachegrind profile", "Open it with cg_annotate. " RECORD},
     {"desc: I1 cache:*", "desc: Cachegrind*"}},
    {{"a callgrind or cachegrind profile", "Open it with KCachegrind. " RECORD}, {"events: [A-Za-z]*"}},
    {{"a report of callgrind_annotate or cg_annotate", RECORD}, {"Profile data file '*", "I1 cache:*"}},
    {{"a massif profile", "Open it with ms_print. " RECORD_MEMORY}, {"time_unit: *", "Massif arguments:*"}},
    {{"a DHAT profile", RECORD_MEMORY}, {"{\"dhatFileVersion\"*"}},
    {{"a Valgrind log", RECORD}, {"==[0-9]*== *"}},
    {{"a heaptrack profile", FOLD("'heaptrack_print --print-flamegraph'")},
     {"v 1[0-9]0[0-9a-f][0-9a-f] [0-9]"}},
    {{"a gperftools or jemalloc heap profile", TO_PPROF}, {"heap profile: *@ *", "heap_v2/*"}},
    {{"a gprof report", RECORD}, {"Flat profile:", "granularity: each sample hit*", "index % time*self*"}},
    {{"a gcov report", RECORD}, {"-:*0:Source:*", "Lines executed:*% of *"}},
    {{"an lcov coverage file", RECORD}, {"SF:/*"}},
    {{"the text of 'perf report'", PERF_SCRIPT},
     {"# To display the perf.data header*", "# Samples: * of event*", "# Overhead *",
      "[0-9]*% * \\[[.k]\\] *"}},
    {{"the text of 'perf annotate'", PERF_SCRIPT}, {"Percent*Source code & Disassembly*"}},
    {{"the text of 'perf stat'", "It has no stacks. Record them with 'perf record -g'. " PERF_SCRIPT},
     {"Performance counter stats for *"}},
    {{"uftrace's text", "Convert its recording: uftrace dump --flame-graph | iflame-report -"},
     {"# DURATION *TID *FUNCTION*", "Total time *Self time *Calls *", "# Function Call Graph for *"}},
    {{"ftrace's text", READABLE}, {"# tracer: *"}},
    {{"a summary of strace or ltrace", RECORD}, {"% time *seconds *usecs/call*"}},
    {{"a log of strace or ltrace", RECORD},
     {"*execve(\"*) = *", "*+++ exited *+++", "strace: Process *", "*[a-z0-9](*) *= @([0-9]|-1 E)*([!;])"}},
    {{"bpftrace's text, with a line for each frame", FOLD("stackcollapse-bpftrace.pl")},
     {"@*([a-zA-Z0-9_])\\[*", "Attaching [0-9]* probe*"}},
    {{"DTrace's text, with a line for each frame", FOLD("stackcollapse.pl")},
     {"CPU +( )ID +( )FUNCTION:NAME"}},
    {{"a Java thread dump", FOLD("stackcollapse-jstack.pl")}, {"Full thread dump *"}},
    {{"a gdb backtrace", FOLD("stackcollapse-gdb.pl")}, {"#0  *(*)*"}},
    {{"a Python cProfile report", READABLE}, {"ncalls *tottime *percall*"}},
    {{"a V8 log", "Record with 'node --perf-basic-prof' under 'perf record -g'. " PERF_SCRIPT},
     {"v8-version,*"}},
    {{"a list of Prometheus metrics", READABLE},
     {"# HELP [a-zA-Z_:]*", "# TYPE * @(counter|gauge|histogram|summary|untyped|unknown)"}},
    {{"a list of the kernel's counters, such as /proc/vmstat", READABLE},
     {"nr_free_pages +([0-9])", "@(usage_usec|numa_hit|file_mapped|mapped_file) +([0-9])", "MemTotal:* kB"}},
    {{"a speedscope file", NAME_SOURCE}, {"*\"$schema\"*speedscope*"}},
    {{"a V8 .cpuprofile", "Open it with Chrome's DevTools or speedscope. " READABLE}, {"*\"callFrame\":*"}},
    {{"a Chrome trace in JSON", "Open it with Perfetto. " READABLE}, {"*\"traceEvents\":*", "*\"ph\":*"}},
    {{"a Firefox Profiler file", "Open it with that profiler. " READABLE}, {"{\"meta\":*\"interval\":*"}},
    {{"iflame's JSON report", NAME_SOURCE}, {"\"schema\": [0-9],"}},
    {{"iflame's CSV report", NAME_SOURCE}, {"id,name,full_name,*"}},
    {{"a report of iflame's", NAME_SOURCE},
     {"100% is *", "Input *(iflame trace*", "duration *function *ordinal*"}},
    {{"a list of exclusions", "Give it to iflame-cc, as --iflame-exclude-from=FILE."},
     {"# Exclusions for --iflame-exclude-from*"}},
    {{"an SVG picture", "Open it in a browser. " NAME_SOURCE}, {"?(<?xml*)<svg*", "?(<?xml*)<!DOCTYPE svg*"}},
    {{"an HTML page", "Open it in a browser. " NAME_SOURCE},
     {"<!@(DOCTYPE|doctype) @(html|HTML)*", "<html*"}},
    {{"a pointer of Git LFS", "Fetch the file with 'git lfs pull'."}, {"version https://git-lfs.*"}},
};

const struct foreign_format *foreign_binary_format(struct cursor start)
{
    for (size_t i = 0; i < COUNT_OF(binaries); i++)
        if (start.left >= binaries[i].offset + binaries[i].length &&
            memcmp(start.at + binaries[i].offset, binaries[i].magic, binaries[i].length) == 0)
            return &binaries[i].format;
    return NULL;
}

const struct foreign_format *foreign_text_format(const char *line)
{
    /* Matching takes a power of the length, and a JSON file can be one line. */
    char start[200];
    *stpncpy(start, line, sizeof(start) - 1) = '\0';
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (size_t mark = 0; mark < MARKS_MAX && texts[i].marks[mark]; mark++)
            if (fnmatch(texts[i].marks[mark], start, FNM_EXTMATCH) == 0)
                return &texts[i].format;
    return NULL;
}

const struct foreign_format *foreign_text_family(const char *line)
{
    static const struct foreign_format json = {"JSON", READABLE}, xml = {"XML", READABLE},
                                       csv = {"a table such as CSV",
                                              "Write a line for each stack, as in 'main;parse;read 12'."};
    if (strcmp(line, "[") == 0 || *line == '{' || starts_with(line, "[{"))
        return &json;
    if (starts_with(line, "<?xml"))
        return &xml;
    const char *separator = strpbrk(line, ",;");
    return separator && separator[1] && separator[1] != ' ' ? &csv : NULL;
}

bool refuse_foreign(const struct input *input, const struct foreign_format *format, struct error *error)
{
    if (format)
        return fail(error, format->remedy, "%s: this is %s, not an iflame trace", input->path, format->name);
    return fail(error,
                "Name the trace.bin that a program built with iflame-cc writes when it runs. " READABLE,
                "%s: this is not an iflame trace, nor a profile in a known format", input->path);
}
