seed: 1
studies: {}
