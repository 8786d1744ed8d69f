programs = ['contenders', 'repetition', 'schedule']
