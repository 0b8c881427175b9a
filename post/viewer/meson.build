embed = executable('embed', 'embed.c', native: true)

page_style = files('html/style/theme.css', 'html/style/page.css', 'html/style/views.css')

# Each becomes a C array of this name. A script takes in the modules that it imports.
assets = {
  'svg_style': files('svg/picture.css', 'svg/page.css'),
  'svg_diff_style': files('svg/diff.css'),
  'svg_page': files('svg/page.xhtml'),
  'svg_script': files('svg/main.js'),
  'html_body': files('html/page/body.html'),
  'html_style': page_style + files('html/style/timeline.css', 'html/style/heap.css'),
  'html_script': files('html/main.js'),
  'html_diff_style': page_style + files('html/style/diff.css'),
  'html_diff_script': files('html/diff/main.js'),
}
foreach symbol, inputs : assets
  post_sources += custom_target(
    input: inputs,
    output: symbol + '.c',
    depfile: symbol + '.d',
    command: [embed, '@OUTPUT@', '@DEPFILE@', symbol, '@INPUT@'],
  )
endforeach
