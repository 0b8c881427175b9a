embed = executable('embed', 'embed.c', native: true)

# A script comes after those that it imports.
svg_assets = {
  'svg_style': files('viewer/picture.css', 'viewer/page.css'),
  'svg_diff_style': files('viewer/diff.css'),
  'svg_page': files('viewer/page.xhtml'),
  'svg_script': files(
    'viewer/dom.js',
    'viewer/numbers.js',
    'viewer/label.js',
    'viewer/change.js',
    'viewer/profile.js',
    'viewer/layout.js',
    'viewer/search.js',
    'viewer/describe.js',
    'viewer/graph.js',
    'viewer/tooltip.js',
    'viewer/viewer.js',
    'viewer/main.js',
  ),
}
foreach symbol, inputs : svg_assets
  post_sources += custom_target(input: inputs, output: symbol + '.c', command: [embed, '@OUTPUT@', symbol, '@INPUT@'])
endforeach

post_sources += files(
  'data.c',
  'describe.c',
  'diff.c',
  'diff_frames.c',
  'figures.c',
  'font.c',
  'header.c',
  'label.c',
  'layout.c',
  'legend.c',
  'outline.c',
  'picture.c',
  'svg.c',
  'xml.c',
)
