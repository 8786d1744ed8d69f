harness_sources += files(
  'check.c',
  'command.c',
  'compare.c',
  'crossover.c',
  'list.c',
  'operations.c',
  'peers.c',
  'report.c',
  'reproduce.c',
  'sweep.c',
  'tune.c',
)
