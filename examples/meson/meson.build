project('topkp-examples', 'c', 'cpp', default_options: ['cpp_std=c++17'])

# The installed library, or else a checkout in subprojects/topkp.
topkp = dependency('topkp')

executable('sampling_loop', '../sampling_loop.c', dependencies: topkp)
executable('serve_request', '../serve_request.c', dependencies: topkp)
executable('log_probabilities', '../log_probabilities.cpp', dependencies: topkp)
