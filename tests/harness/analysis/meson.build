programs = ['reproduction', 'rules', 'statistics', 'thresholds']
fuzzers = {'results': ['-seed_inputs=' + meson.current_source_dir() / '../model/format-1/sweep.json']}
