/* Joins the runtime into one object for executables. Its code then stays in one piece under any linker,
 * so that a sample can be known for the profiler's by its address. So do its variables, which mlockall can
 * then leave out. */
SECTIONS
{
    .text : {
        HIDDEN(iflame_text_start = .);
        *(.text .text.* iflame_text)
        HIDDEN(iflame_text_end = .);
    }
    .bss : {
        HIDDEN(iflame_bss_start = .);
        *(.bss .bss.*)
        HIDDEN(iflame_bss_end = .);
    }
}
