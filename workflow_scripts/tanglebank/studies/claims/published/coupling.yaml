# Grzegorczyk and Husmeier's poster. docs/results.md describes the keys.

- study: raf
  simulator: raf
  source: Poster, simulated data
  published: higher AUROC
  expect: higher
  claims:
    - claim: Coupling beats uncoupled segments when the coefficients do not change (ε = 0)
      where: {epsilon: 0}
      compare: {method: [coupled, uncoupled]}
    - claim: Coupling beats the homogeneous model when the coefficients change most (ε = 1)
      where: {epsilon: 1}
      compare: {method: [coupled, homogeneous]}

- study: raf_hyperparameters
  simulator: raf
  source: Poster, hyperparameters
  expect: higher
  claims:
    - claim: Coupling helps under each noise prior, while its own prior is not too vague
      published: robust; the levels are ours
      each:
        delta_scale_prior: ["200,1000", "20,100"]
        noise_scale_prior: ["1,200", "0.1,20", "0.01,2"]
      compare: {method: [coupled, uncoupled]}
    - claim: Coupling helps more under the poster's prior on its strength than under the vaguest
      published: not robust to a vague prior; the levels are ours
      compare: {method: [coupled, uncoupled], delta_scale_prior: [["200,1000"], ["0.2,1"]]}

- study: yeast
  simulator: yeast
  source: Poster, yeast
  claims:
    - claim: With coupling, the AUROC ranges less widely as the change-points' prior varies
      published: more robust
      measure: auroc_range
      given: {over: change_probability}
      compare: {method: [coupled, uncoupled]}
      expect: lower
