# Chapter 4 and Appendix A of Aderhold's thesis (2015). docs/results.md describes the keys.

- study: lasso_penalty
  simulator: clock
  source: Thesis 4.6.1
  where: {method: lasso}
  claims:
    - claim: The Lasso scores higher at the cross-validated minimum than one standard error from it
      published: p = 0.0004
      compare: {penalty: [cv_min, cv_1se]}
      expect: higher
    - claim: The Lasso scores no lower with cross-validation than with BIC
      published: slightly higher, p = 0.10
      compare: {penalty: [cv_min, bic]}
      expect: not lower

- study: hbr_priors
  simulator: clock
  claims:
    - claim: HBR scores the same with a uniform and a Poisson prior on the number of parents
      source: Thesis 4.6.2
      published: p = 0.17
      where: {method: hbr, coefficient_prior: ridge}
      compare: {size_prior: [uniform, poisson]}
      expect: same
    - claim: HBR scores higher with the ridge prior than with the g-prior
      source: Thesis 4.6.3
      published: p = 2.6e-19
      where: {method: hbr, size_prior: uniform}
      compare: {coefficient_prior: [ridge, g]}
      expect: higher

- study: clock
  simulator: clock
  source: Thesis 4.6.4
  published: Figure 4.11
  claims:
    - claim: Every method but MBN and ARACNE has a mean AUROC between 0.7 and 0.8
      each:
        method: &better_methods [
          hbr, hbr_light, hbr_cps, hbr_nl, lasso, elastic_net, tesla, ard_sbr, ggm, bsa, ssm, gp,
          bge,
        ]
      within: [0.7, 0.8]
    - claim: Every method but MBN and ARACNE beats guessing
      each: {method: *better_methods}
      within: [0.5, null]
    - claim: HBR and BGe are the best of the thesis's 15 methods
      compare:
        method:
          - [hbr, bge]
          - [hbr_light, hbr_cps, hbr_nl, lasso, elastic_net, tesla, ard_sbr, ggm, bsa, ssm, gp,
             aracne, mbn]
      expect: higher
    - claim: HBR scores higher than BGe
      compare: {method: [hbr, bge]}
      expect: higher
    - claim: MBN and ARACNE are the worst of the thesis's 15 methods
      compare: {method: [[mbn, aracne], *better_methods]}
      expect: lower
    - claim: Segments for light and dark do not improve HBR
      compare: {method: [hbr_light, hbr]}
      expect: not higher
    - claim: Change-points in the response do not improve HBR
      compare: {method: [hbr_cps, hbr]}
      expect: not higher
    - claim: Non-linear terms do not improve HBR
      compare: {method: [hbr_nl, hbr]}
      expect: not higher
    - claim: HBR scores higher than each of its three more flexible forms
      source: Thesis 4.6.4, 4.7.1
      compare: {method: [hbr, [hbr_light, hbr_cps, hbr_nl]]}
      expect: higher

- study: clock
  simulator: clock
  where:
    method: [
      hbr, hbr_light, hbr_cps, hbr_nl, lasso, elastic_net, tesla, ard_sbr, ggm, bsa, ssm, gp, bge,
      aracne, mbn,
    ]
  source: Thesis 4.6.5
  published: Figure 4.12
  claims:
    - claim: Fine rates score higher than coarse ones
      compare: {rates: [fine, coarse]}
      expect: higher
    - claim: Fine rates add about 0.02 to the AUROC of coarse ones
      published: about +0.02
      compare: {rates: [fine, coarse]}
      about: 0.02
    - claim: Gaussian-process rates add about 0.03 to the AUROC of coarse ones
      published: about +0.03
      compare: {rates: [gp, coarse]}
      about: 0.03
    - claim: Gaussian-process rates score higher than fine ones
      compare: {rates: [gp, fine]}
      expect: higher
    - claim: Measuring the proteins makes no difference to the AUROC
      source: Thesis 4.6.6
      published: about +0.002 ± 0.003
      compare: {scenario: [protein, mrna]}
      expect: same
    - claim: The network with the least feedback scores higher than the wild type
      source: Thesis 4.6.7
      published: Figure 4.14
      compare: &topology {network: [PRR5_PRR7_PRR9_TOC1, wildtype]}
      expect: higher
    - claim: The topology with the least feedback adds about 0.14 to the wild type's AUROC
      source: Thesis 4.6.7
      published: about +0.14
      compare: *topology
      about: 0.14

- study: clock
  simulator: clock
  source: Thesis 4.6.8
  published: Figure 4.15
  where: {scenario: protein, rates: [coarse, fine]}
  expect: lower
  claims:
    - claim: With proteins, segments for light and dark (Tesla) lower the Lasso's AUROC
      compare: {method: [tesla, lasso]}
    - claim: With proteins, segments for light and dark lower HBR's AUROC
      compare: {method: [hbr_light, hbr]}

- study: response_change_points
  simulator: clock
  source: Thesis 4.6.9
  published: Figure 4.16
  where: {method: hbr_cps}
  expect: lower
  claims:
    - claim: Allowing nine change-points in the response, and not none, lowers the AUROC
      compare: {max_change_points: [9, 0]}
    - claim: Those change-points cost more with proteins than with mRNAs alone
      compare: {max_change_points: [9, 0], scenario: [protein, mrna]}

# The thesis's NI is PRR5, and its LHY/CCA1 is either gene.
- study: timet
  simulator: timet
  source: Thesis 4.6.10
  published: in Figure 4.17
  where: {method: hbr}
  measure: edge_probability
  within: [0.95, null]
  claims:
    - claim: "TiMet: PRR9 activates PRR7"
      given: {regulators: [PRR9], targets: [PRR7], sign: 1}
    - claim: "TiMet: PRR9 activates NI"
      given: {regulators: [PRR9], targets: [PRR5], sign: 1}
    - claim: "TiMet: NI inhibits PRR9"
      given: {regulators: [PRR5], targets: [PRR9], sign: -1}
    - claim: "TiMet: LHY/CCA1 inhibits GI"
      given: {regulators: [LHY, CCA1], targets: [GI], sign: -1}
    - claim: "TiMet: GI activates LHY/CCA1"
      given: {regulators: [GI], targets: [LHY, CCA1], sign: 1}
    - claim: "TiMet: TOC1 inhibits ELF4"
      given: {regulators: [TOC1], targets: [ELF4], sign: -1}
    - claim: "TiMet: GI activates ELF4"
      given: {regulators: [GI], targets: [ELF4], sign: 1}
    - claim: "TiMet: ELF4 inhibits GI"
      given: {regulators: [ELF4], targets: [GI], sign: -1}
    - claim: "TiMet: NI activates ELF3"
      given: {regulators: [PRR5], targets: [ELF3], sign: 1}
    - claim: "TiMet: ELF3 inhibits NI"
      given: {regulators: [ELF3], targets: [PRR5], sign: -1}
    - claim: "TiMet: light probably acts on LHY/CCA1"
      published: probability 0.83
      given: {regulators: [light], targets: [LHY, CCA1]}
      within: [0.5, null]
    - claim: "TiMet: light probably acts on no other gene"
      published: no other link
      given: {regulators: [light], targets: [PRR5, PRR7, PRR9, TOC1, ELF3, ELF4, LUX, GI]}
      within: [null, 0.5]

- study: toy_sigmoid
  simulator: toy_sigmoid
  source: Thesis 4.7.1
  published: Figure 4.19, left
  compare: {max_change_points: [9, 0]}
  claims:
    - claim: Change-points help to find a sigmoid at a noise variance of 0.01 or less
      where: {method: hbr_cps, noise_variance: [0.0001, 0.001, 0.01]}
      expect: higher
    - claim: Change-points hinder that at a noise variance of 0.1 or more
      where: {method: hbr_cps, noise_variance: [0.1, 1, 10]}
      expect: lower
    - claim: At noise variances of 0.001 and 0.01, change-points help more for a steeper sigmoid
      where: {method: hbr_cps, noise_variance: [0.001, 0.01]}
      compare: {max_change_points: [9, 0], theta: [0.2, 1]}
      expect: higher

- study: toy_product
  simulator: toy_product
  source: Thesis 4.7.1
  published: Figure 4.19, right
  compare: {method: [hbr_nl, hbr]}
  claims:
    - claim: A product is found better at noise variances of 0.01 and 0.1 than at lower ones
      where: {method: [hbr, hbr_nl]}
      compare: {noise_variance: [[0.01, 0.1], [0.0001, 0.001]]}
      expect: higher
    - claim: Non-linear terms help to find a product at noise variances of 0.01 and 0.1
      where: {noise_variance: [0.01, 0.1]}
      expect: higher
    - claim: Non-linear terms hinder that at noise variances of 1 and 10
      where: {noise_variance: [1, 10]}
      expect: lower

- study: clock_preprocessing
  simulator: clock
  source: Thesis Appendix A
  compare: {levels: [log, raw]}
  claims:
    - claim: Log levels lower the AUROC of HBR and the Lasso by about 0.06
      published: about -0.06
      where: {method: [hbr, lasso], rates: &thesis_rates [coarse, fine, gp]}
      about: -0.06
    - claim: Log levels lower HBR's AUROC by about 0.058
      published: mean -0.058
      where: {method: hbr, rates: *thesis_rates}
      about: -0.058
    - claim: Log levels lower the Lasso's AUROC by about 0.053
      published: mean -0.053
      where: {method: lasso, rates: *thesis_rates}
      about: -0.053
    - claim: Log levels win on a smaller share of data sets than they lose on
      published: Figure A.1
      where: {rates: *thesis_rates}
      each: {method: [hbr, lasso]}
      measure: auroc_rank
      given: {over: levels}
      expect: lower

- study: timet
  simulator: timet
  source: Thesis Appendix A
  claims:
    - claim: The quantiles of simulated and TiMet levels are close to linearly related
      published: Figure A.1; the bound on their correlation is ours
      where: {method: hbr}
      measure: quantile_correlation
      within: [0.95, null]
