programs = ['document', 'profile']
