# The default run: every simulated study, small enough for a few minutes and offline.
# Its sizes and shortened fits show how the workflow works; configs/paper.yaml has the sources'.
# docs/studies.md describes the keys of a study and the kinds of figure.
#
# Sections and figures are those of Aderhold's thesis (2015). "The poster" is Grzegorczyk and
# Husmeier's, on globally coupled dynamic Bayesian networks. A value marked † is our assumption.

# Where results go. null is `results`, or `results/<file stem>` with `--config data=FILE`.
outdir: null

# Every random stream follows from this and from names, never from cores or job sizes.
seed: 1

# The targets in one job of an analysis. null chooses by the method's cost.
block_size: null

# The most memory that a job of an analysis may need, in GB. null is all of this machine's.
memory_gb: null

# A folder that holds the published data files, to use in place of downloading them.
published_dir: null

# The names of the analyses and studies to run. null runs them all.
only: null

# Your own files, by name, such as `liver: {data: liver.csv, methods: [hbr, lasso]}`.
analyses: {}

studies:
  # 4.6.4 to 4.6.8 and Appendix B: every method on the circadian clock.
  clock:
    description: >-
      Which method best recovers the circadian clock's network, and how much do the network, the
      estimate of the rates and measured proteins matter?
    simulator: clock
    factors:
      network: [wildtype, PRR7_PRR9, PRR5_PRR7_PRR9_TOC1]
      scenario: [mrna, protein]
      rates: [coarse, gp]
    methods:
      hbr:
      hbr_light:
      hbr_cps:
      hbr_cps_coupled: {max_iterations: 300}
      hbr_nl:
      lasso:
      elastic_net:
      tesla:
      ard_sbr:
      ggm:
      bsa:
      ssm: {restarts: 1, max_iterations: 100}
      gp: {fan_in: 1}
      aracne:
      mbn: {fan_in: 2, components: 3, restarts: 1}
      bge:
      banjo: {restarts: 5}
      forest: {trees: 20}
      kinetic: {max_iterations: 400}
      ensemble: {members: [hbr, bge, ggm, forest]}
    figures:
      trajectories: {title: The data}
      anova: {title: Main effects}
      scores_by_setting: {kind: box, colour: scenario, panels: rates}
      curves:
        title: ROC and precision-recall curves
        where: {method: [hbr, bge, lasso, gp, mbn, aracne]}
      calibration: {title: "Do the probabilities mean what they say?"}
      extrapolation:
        kind: box
        title: AUPREC with and without extrapolation to recall 0
        scores: [auroc, auprec, auprec_unextrapolated]
        where: {method: [hbr, bge, lasso, banjo]}
      light_hbr:
        kind: paired
        title: HBR without and with segments for light and dark
        focus: hbr
        by: scenario
        where: {method: [hbr, hbr_light]}
      light_lasso:
        kind: paired
        title: The Lasso without and with segments for light and dark
        focus: lasso
        by: scenario
        where: {method: [lasso, tesla]}

  # 4.6.5 and Appendix A. The thesis did not try forward differences.
  clock_preprocessing:
    description: How should rates be estimated, and should levels be logged first?
    simulator: clock
    factors:
      network: &networks
        - wildtype
        - TOC1
        - PRR7_PRR9
        - PRR7_PRR9_TOC1
        - PRR5_PRR7_PRR9
        - PRR5_PRR7_PRR9_TOC1
      rates: [coarse, fine, gp, forward]
      levels: [raw, log]
    methods: [hbr, lasso]
    figures:
      forward_differences:
        kind: paired
        compare: rates
        focus: forward
        by: method
        where: {levels: raw}
      log_levels:
        kind: bland_altman
        compare: levels
        focus: log
        panels: method
        where: {rates: [coarse, fine, gp]}

  # 4.6.1
  lasso_penalty:
    description: Should the Lasso's penalty come from cross-validation or from BIC?
    simulator: clock
    factors:
      network: *networks
      scenario: [mrna, protein]
      rates: [coarse, fine]
      penalty: [cv_min, cv_1se, bic]
    methods: [lasso]
    figures:
      penalties: {kind: bland_altman, compare: penalty, focus: cv_min}

  # 4.6.2 and 4.6.3
  hbr_priors:
    description: Do HBR's priors on the number of parents and on the coefficients matter?
    simulator: clock
    factors:
      network: *networks
      scenario: [mrna, protein]
      rates: [coarse, fine]
      size_prior: [uniform, poisson]
      coefficient_prior: [ridge, g]
    methods: [hbr]
    figures:
      size_prior:
        kind: bland_altman
        compare: size_prior
        focus: uniform
        where: {coefficient_prior: ridge}
      coefficient_prior:
        kind: bland_altman
        compare: coefficient_prior
        focus: ridge
        where: {size_prior: uniform}

  # 4.6.9. With no change-point, hbr_cps is hbr.
  response_change_points:
    description: Do change-points in the size of the response help on the clock?
    simulator: clock
    factors:
      network: [wildtype, PRR7_PRR9, PRR5_PRR7_PRR9_TOC1]
      scenario: [mrna, protein]
      rates: [fine]
      max_change_points: [0, 1, 2, 4, 9]
    methods: [hbr_cps]
    options: {max_iterations: 300}
    figures:
      accuracy: {kind: sweep, over: max_change_points, colour: scenario, panels: rates}
      none_against_some: {kind: paired, compare: max_change_points, focus: 0}

  # 4.7.1, Figure 4.19, left. The samples are independent, so there is no autocorrelation.
  toy_sigmoid:
    description: At what noise do change-points help to find a sigmoid dependence?
    simulator: toy_sigmoid
    factors:
      theta: [0.2, 1]
      noise_variance: [0.0001, 0.01, 1]
      max_change_points: [0, 2, 9]
    replicates: 3
    methods: [hbr_cps]
    options: {autocorrelation: false, fan_in: 3, max_iterations: 500}
    figures:
      accuracy: {kind: sweep, over: noise_variance, colour: max_change_points, panels: theta}
      none_against_some: {kind: paired, compare: max_change_points, focus: 0, by: noise_variance}

  # 4.7.1, Figure 4.19, right.
  toy_product:
    description: At what noise do non-linear terms help to find a dependence on a product?
    simulator: toy_product
    factors:
      theta: [0.2, 1]
      noise_variance: [0.0001, 0.01, 0.1, 1]
    replicates: 5
    methods: [hbr, hbr_nl]
    options: {autocorrelation: false, fan_in: 3}
    figures:
      accuracy: {kind: sweep, over: noise_variance, panels: theta}
      non_linear_terms: {kind: paired, focus: hbr_nl, by: noise_variance}

  # 5.5.2.1. Nothing disperses on the synthetic grids, so there is no autocorrelation.
  synth_bram:
    description: Does BRAM find cuts that cross the whole grid, and does that improve the network?
    simulator: synth_bram
    replicates: 3
    methods: [bram, hbr, lasso, banjo]
    options: {autocorrelation: false, max_iterations: 1000}
    figures:
      segments: {title: True and inferred segments}
      accuracy: {kind: box, scores: [auroc, auprec]}
      bram_against_the_rest: {kind: paired, title: BRAM against the rest, focus: bram}

  # 5.5.2.2. The budgets are variants, since a factor `budget` would be the simulator's.
  synth_bramp:
    description: Does BRAMP find the segments of a Mondrian process, and does its budget matter?
    simulator: synth_bramp
    replicates: 3
    methods:
      bramp:
      bramp_budget_tenth: {method: bramp, budget: 0.1}
      bramp_budget_two: {method: bramp, budget: 2}
      bram:
      hbr:
      lasso:
      banjo:
    options: {autocorrelation: false, max_iterations: 500}
    figures:
      segments:
        title: True and inferred segments
        where: {method: [bram, bramp_budget_tenth, bramp, bramp_budget_two]}
      accuracy:
        kind: box
        scores: [auroc, auprec]
        where: &survey_methods {method: [bramp, bram, hbr, lasso, banjo]}
      bramp_against_the_rest:
        kind: paired
        title: BRAMP against the rest
        focus: bramp
        where: *survey_methods
      budget:
        kind: paired
        title: A budget of 1 against 0.1 and 2
        focus: bramp
        scores: [auroc, auprec]
        where: {method: [bramp, bramp_budget_tenth, bramp_budget_two]}

  # 5.5.1. The chains run for as long as they need.
  convergence:
    description: How soon do the chains agree on a food web, and do two seeds give the same edges?
    simulator: food_web
    settings: {beta: -6}
    factors:
      seed: [1, 2]
    methods: [bramp, bram]
    figures:
      traces: {kind: convergence}
      two_seeds: {kind: agreement, compare: seed, focus: 1}

  # 5.5.3.2. Every method has the autocorrelation column.
  food_web:
    description: >-
      Which method best recovers who eats whom, as the habitat goes from rough (beta -2) to smooth
      (beta -8)?
    simulator: food_web
    settings: {size: 15}
    factors:
      predation: [weak, strong]
      beta: [-2, -8]
    replicates: 3
    methods: [bramp, bram, hbr, lasso, banjo, field]
    options: {max_iterations: 800}
    figures:
      fields: {title: Growth fields, panels: beta}
      calibration: {title: "Do the probabilities mean what they say?"}
      accuracy: {kind: box, scores: [auroc, auprec], by: beta, colour: method, panels: predation}
      bramp_against_the_rest:
        kind: paired
        title: BRAMP against the rest
        focus: bramp
        by: beta
        panels: predation

  # 5.5.3.1
  autocorrelation:
    description: Does a column for the neighbours' abundance help where species disperse?
    simulator: food_web
    settings: {size: 15, predation: weak}
    factors:
      beta: [-2, -6]
      autocorrelation: [true, false]
    replicates: 3
    methods: [bram, hbr]
    options: {max_iterations: 500}
    figures:
      with_against_without:
        kind: paired
        compare: autocorrelation
        focus: true
        scores: [auroc, auprec]
        by: beta
        panels: method

  survey_controls:
    description: >-
      Do the methods find links among species that only share a gradient or an effort, and do they
      still find the links that are there?
    simulator: survey_control
    settings: {size: 15}
    factors:
      control:
        - hump_counts
        - hump_presence
        - rough_gradient
        - smooth_gradient
        - unrecorded_effort
        - sparse_counts
      links: [0, 8]
    methods: [field, hbr]
    options: {max_iterations: 400}
    figures:
      false_links:
        kind: box
        title: Links found among independent species
        scores: [false_found]
        by: control
        colour: method
        where: {links: 0}
      true_links:
        kind: box
        title: Twins with true links
        scores: [true_found, auroc]
        by: control
        colour: method
        where: {links: 8}

  series_controls:
    description: >-
      Do the methods find edges among independent genes whose courses look alike, and do they still
      find the edges that are there?
    simulator: series_control
    factors:
      course: [walks, rhythms, switches, seasons]
      edges: [0, 3]
    methods: [kinetic, hbr]
    options: {max_iterations: 300}
    figures:
      false_edges:
        kind: box
        title: Edges found among independent genes
        scores: [false_found]
        by: course
        colour: method
        where: {edges: 0}
      true_edges:
        kind: box
        title: Twins with true edges
        scores: [true_found, auroc]
        by: course
        colour: method
        where: {edges: 3}

  # The poster's simulations. Epsilon is how far the coefficients move between segments.
  raf:
    description: >-
      Does coupling the segments beat leaving them uncoupled at small epsilon, and the homogeneous
      model at large epsilon?
    simulator: raf
    factors:
      snr: [10]
      epsilon: [0, 0.25, 1]
    replicates: 5
    methods:
      coupled: &coupled {method: nhdbn_coupled, change_points: [10, 20, 30]}
      uncoupled: &uncoupled {method: nhdbn, change_points: [10, 20, 30]}
      homogeneous: {method: nhdbn, change_points: []}
    options: {max_iterations: 500}
    figures:
      accuracy: {kind: sweep, over: epsilon, panels: snr}
      coupling: {kind: paired, focus: coupled, by: epsilon, panels: snr}

  # The poster's top-level priors, as shape and rate, and vaguer ones† with the same means.
  raf_hyperparameters:
    description: Does the gain from coupling survive vaguer top-level priors?
    simulator: raf
    factors:
      delta_scale_prior: ["200,1000", "2,10"]
      noise_scale_prior: ["1,200", "0.01,2"]
    replicates: 3
    methods:
      coupled: *coupled
      uncoupled: *uncoupled
    options: {max_iterations: 500}
    figures:
      coupling: {kind: paired, focus: coupled, by: delta_scale_prior, panels: noise_scale_prior}

  # The poster's nine ways to share the noise variance between segments and targets.
  raf_schemes:
    description: Does it matter how the noise variances are shared?
    simulator: raf
    factors:
      scheme: [S1, S2, S3, S4, S5, S6, S7, S8, S9]
    replicates: 3
    methods:
      coupled: *coupled
    options: {max_iterations: 500}
    figures:
      accuracy: {kind: box, scores: [auroc, auprec], by: scheme}
      default_against_the_rest: {kind: paired, compare: scheme, focus: S8}
