programs = ['document', 'profile']
fuzzers = {'results': ['-seed_inputs=' + meson.current_source_dir() / '../model/format-1/sweep.json']}
