programs = ['reproduction', 'rules', 'statistics', 'thresholds']
