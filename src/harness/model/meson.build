sources = files(
  'axis.c',
  'cell.c',
  'fields.c',
  'measurement.c',
  'parse.c',
  'published.c',
  'results.c',
  'results_read.c',
  'results_write.c',
)
