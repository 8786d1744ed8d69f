harness_sources += files(
  'comparison.c',
  'csv.c',
  'document.c',
  'duels.c',
  'fleet.c',
  'markdown.c',
  'page.c',
  'phrases.c',
  'report.c',
  'sweep.c',
  'tuning.c',
  'winners.c',
  'wording.c',
)

install_subdir(
  'page',
  install_dir: get_option('datadir') / 'topkp',
  exclude_directories: '__pycache__',
)
