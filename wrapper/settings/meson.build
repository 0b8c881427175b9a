configure_file(input: 'link_guard_text.h.in', output: '@BASENAME@', configuration: in_strings)
