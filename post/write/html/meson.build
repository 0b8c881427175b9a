# The scripts become one module, so their top-level names must differ. Each comes after those that it imports.
html_assets = {
  'html_style': files('viewer/theme.css', 'viewer/page.css', 'viewer/views.css'),
  'html_body': files('viewer/body.html'),
  'html_script': files(
    '../svg/viewer/numbers.js',
    '../svg/viewer/label.js',
    '../svg/viewer/search.js',
    'viewer/dom.js',
    'viewer/columns.js',
    'viewer/data.js',
    'viewer/child_index.js',
    'viewer/derive.js',
    'viewer/profile.js',
    'viewer/sum.js',
    'viewer/share.js',
    'viewer/durations.js',
    'viewer/functions.js',
    'viewer/cells.js',
    'viewer/matches.js',
    'viewer/state.js',
    'viewer/palette.js',
    'viewer/app.js',
    'viewer/describe.js',
    'viewer/tooltip.js',
    'viewer/flame_paint.js',
    'viewer/flame.js',
    'viewer/flame_view.js',
    'viewer/timeline_view.js',
    'viewer/toolbar.js',
    'viewer/keys.js',
    'viewer/main.js',
  ),
}
foreach symbol, inputs : html_assets
  post_sources += custom_target(input: inputs, output: symbol + '.c', command: [embed, '@OUTPUT@', symbol, '@INPUT@'])
endforeach

post_sources += files(
  'data.c',
  'html.c',
  'nodes.c',
  'sources.c',
  'values.c',
)
