sources = files(
  'compare.c',
  'crossover.c',
  'csv.c',
  'document.c',
  'glossary.c',
  'json.c',
  'markdown.c',
  'page.c',
  'peers.c',
  'profile.c',
  'report.c',
  'report_json.c',
  'reproduce.c',
  'settings.c',
  'sweep.c',
  'terminal.c',
  'tune.c',
  'winners.c',
  'wording.c',
)
needs = [topkp_profile_static_dep]

install_subdir(
  'page',
  install_dir: get_option('datadir') / 'topkp',
  exclude_directories: '__pycache__',
)
