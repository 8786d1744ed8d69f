needs = [dependency('popt')]
sources = files(
  'compare.c',
  'crossover.c',
  'deployment.c',
  'grid.c',
  'options.c',
  'peers.c',
  'reproduce.c',
  'saving.c',
  'search.c',
  'sweep.c',
  'tune.c',
)
