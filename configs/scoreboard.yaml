# The default methods beside the thesis's best and plain baselines, each at its own defaults.
# docs/studies.md says which data are real. The published files are downloaded, or read from
# the folder in `published_dir`. Methods that are written as a mapping can be added to by a second
# config, such as peers/scoreboard.yaml.
outdir: results/scoreboard

studies:
  authors_clock:
    description: Simulated by the authors of the thesis. Six circadian clocks, each drawn twice.
    simulator: authors_clock
    factors:
      network: [wildtype, TOC1, PRR7_PRR9, PRR7_PRR9_TOC1, PRR5_PRR7_PRR9, PRR5_PRR7_PRR9_TOC1]
      draw: [1, 2]
    methods: [kinetic, hbr, hbr_light, lasso, correlation]
    split: draw
    figures:
      accuracy: {kind: box, scores: [auroc, auprec]}
      calibration:
      time: {kind: box, scores: [cpu_seconds]}

  dream4:
    description: Simulated for the DREAM4 challenge. One network of 100 genes.
    simulator: dream4
    factors:
      steady_states: [false, true]
    methods: {kinetic: {}, hbr: {}, lasso: {}, correlation: {}}
    split: steady_states
    figures:
      accuracy: {kind: box, scores: [auroc, auprec], colour: steady_states}
      calibration:
      time: {kind: box, scores: [cpu_seconds], colour: steady_states}

  bsubtilis:
    description: >-
      Real arrays of B. subtilis. Each replicate scores a random half of the operons, and its priors
      are the known edges into the other half. ggm and correlation take no priors.
    simulator: bsubtilis
    factors:
      priors: [false, true]
    replicates: 3
    methods: {regulon: {}, ggm: {}, correlation: {}}
    figures:
      accuracy: {kind: box, scores: [auroc, auprec], colour: priors}
      calibration: {where: {priors: true}}
      time: {kind: box, scores: [cpu_seconds]}

  harris:
    description: Simulated by Harris. Presences of about 20 species that all interact, at 200 sites.
    simulator: harris
    factors:
      hidden_environment: [false, true]
      draw: [1, 2]
    methods: {field: {}, hbr: {}, lasso: {}, ggm: {}, correlation: {}}
    figures:
      accuracy: {kind: box, scores: [auroc, auprec], colour: hidden_environment}
      calibration:
      time: {kind: box, scores: [cpu_seconds]}

  food_webs:
    description: Simulated by tanglebank. Food webs of 10 species on a grid of 25 by 25 sites.
    simulator: food_web
    factors:
      predation: [strong, weak]
      beta: [-2, -4, -6, -8]
    replicates: 2
    methods: {field: {}, bramp: {}, hbr: {}, lasso: {}, correlation: {}}
    split: predation
    figures:
      accuracy: {kind: box, scores: [auroc, auprec], colour: predation}
      calibration:
      time: {kind: box, scores: [cpu_seconds]}

  # These two extend the studies of config.yaml, and are simulated by tanglebank.
  survey_controls:
    settings: {}
    options: {}
    split: control

  series_controls:
    options: {}
    split: course
