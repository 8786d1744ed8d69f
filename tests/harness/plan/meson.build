programs = ['search', 'tune']
fuzzers = {'axes': []}
