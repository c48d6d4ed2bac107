# Every study at its source's size, with each method's own defaults:
#
#   snakemake --cores N --configfile configs/paper.yaml
#
# A key here replaces that key of the study of the same name in config.yaml, which has the
# descriptions and figures. A value marked † is our assumption.
#
# Most jobs take 10 to 100 s. On a cluster, raise `blocks` to give each target a job of its own.

outdir: results/paper

studies:
  clock:
    factors:
      network: &networks
        - wildtype
        - TOC1
        - PRR7_PRR9
        - PRR7_PRR9_TOC1
        - PRR5_PRR7_PRR9
        - PRR5_PRR7_PRR9_TOC1
      scenario: [mrna, protein]
      rates: [coarse, fine, gp]
    replicates: 5
    methods: [
      hbr, hbr_light, hbr_cps, hbr_cps_coupled, hbr_nl, lasso, elastic_net, tesla, ard_sbr, ggm,
      bsa, ssm, gp, aracne, mbn, bge, banjo, forest, kinetic, ensemble,
    ]
    split: network
    blocks: 2

  clock_preprocessing:
    factors:
      network: *networks
      scenario: [mrna, protein]
      rates: [coarse, fine, gp, forward]
      levels: [raw, log]
    replicates: 5

  lasso_penalty:
    replicates: 5

  hbr_priors:
    factors:
      network: *networks
      scenario: [mrna, protein]
      rates: [coarse, fine, gp]
      size_prior: [uniform, poisson]
      coefficient_prior: [ridge, g]
    replicates: 5

  response_change_points:
    factors:
      network: *networks
      scenario: [mrna, protein]
      rates: [coarse, fine]
      max_change_points: [0, 1, 2, 4, 9]
    replicates: 5
    options: {}
    split: network
    blocks: 2

  toy_sigmoid:
    factors:
      theta: &thetas [0.2, 0.4, 0.6, 0.8, 1]
      noise_variance: &variances [0.0001, 0.001, 0.01, 0.1, 1, 10]
      max_change_points: [0, 2, 4, 9]
    replicates: 25
    options: {autocorrelation: false, fan_in: 3}
    split: noise_variance
    blocks: 3

  toy_product:
    factors:
      theta: *thetas
      noise_variance: *variances
    replicates: 25

  synth_bram:
    replicates: 30
    options: {autocorrelation: false}
    blocks: 10

  synth_bramp:
    replicates: 30
    options: {autocorrelation: false}
    blocks: 10

  convergence:
    replicates: 5

  food_web:
    settings: {}
    factors:
      predation: [weak, strong]
      beta: [-2, -4, -6, -8]
    replicates: 30
    options: {}
    split: [predation, beta]
    blocks: 2

  autocorrelation:
    # The thesis does not say which predation it used here†.
    settings: {predation: weak}
    replicates: 30
    options: {}
    split: beta
    blocks: 2

  survey_controls:
    settings: {}
    replicates: 10
    options: {}
    split: control

  series_controls:
    replicates: 10
    options: {}
    split: course

  # The levels and replicates of the RAF studies are ours†.
  raf:
    factors:
      snr: [1, 3, 10]
      epsilon: [0, 0.125, 0.25, 0.5, 1]
    replicates: 25
    options: {}
    split: epsilon

  raf_hyperparameters:
    factors:
      delta_scale_prior: ["200,1000", "20,100", "2,10", "0.2,1"]
      noise_scale_prior: ["1,200", "0.1,20", "0.01,2"]
    replicates: 25
    split: [delta_scale_prior]
    options: {}

  raf_schemes:
    replicates: 25
    options: {}
    split: scheme

  # The poster's real data, from Cantone et al. (2009). They are downloaded, or read from
  # `published_dir`. The levels of p are ours†.
  yeast:
    description: >-
      Is the coupled model's accuracy more robust to the prior probability of a change-point?
      There is one real data set, and replicates differ only in the sampler's seed. So the
      intervals show Monte Carlo error, and not what other data would give.
    simulator: yeast
    factors:
      change_probability: [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5]
    replicates: 5
    methods:
      coupled: {method: nhdbn_coupled}
      uncoupled: {method: nhdbn}
    split: change_probability
    figures:
      accuracy:
        kind: sweep
        scores: [auroc, auprec]
        over: change_probability
        against: mean_change_points
      robustness: {focus: coupled, over: change_probability, scores: [auroc, auprec]}

  # The thesis's real data, downloaded in the same way. Nobody knows their networks, so these
  # studies have no areas.
  timet:
    description: >-
      What regulates ten clock genes of Arabidopsis, in the wild type and four mutants? The data
      are the TiMet project's qRT-PCR time courses (Flis et al. 2015), with light as a regulator.
      They are a public working copy without the Ws and elf3 series, and not the thesis's 266
      samples.
    simulator: timet
    methods: [hbr]
    figures:
      network: {threshold: 0.95, title: The network beside the 2010 model}
      quantiles: {title: Real against simulated levels}

  hebrides:
    description: >-
      Which of 106 plants go together in the machair of the Outer Hebrides (Lennon et al. 2011),
      once 12 variables of soil and site and the neighbours within 70 m are allowed for? An
      association in a survey is not a demonstrated interaction. x counts cells of 50 m.
    simulator: hebrides
    methods: [bramp, bram]
    blocks: 10
    figures:
      network: {where: {method: bramp}}
      change_points: {where: {method: bram}, species: [Care_pul], title: Change-points}
      clusters: {where: {method: bram}, title: Species that change in the same places}
