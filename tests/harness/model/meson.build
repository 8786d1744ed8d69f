programs = ['parse', 'results']
