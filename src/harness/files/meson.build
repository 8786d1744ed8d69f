harness_sources += files(
  'datasets.c',
  'foreign.c',
  'identify.c',
  'layout.c',
  'logits.c',
  'npy.c',
  'reader.c',
  'safetensors.c',
  'writer.c',
)

subdir('operations')
