# Chapter 5 of Aderhold's thesis (2015). docs/results.md describes the keys.

- study: convergence
  simulator: food_web
  source: Thesis 5.5.1
  each: {method: [bramp, bram]}
  claims:
    - claim: The edge probabilities of two independent runs correlate above 0.75
      published: after about 50,000 iterations
      where: {seed: [1, 2]}
      measure: edge_correlation
      given: {over: seed}
      within: [0.75, null]
    - claim: The edges' PSRF falls below 1.05 within 40,000 iterations
      published: Figure 5.7
      measure: psrf
      given: {iterations: 40000}
      within: [null, 1.05]

- study: synth_bram
  simulator: synth_bram
  source: Thesis 5.5.2.1
  claims:
    - claim: "Synth-BRAM: BRAM gives the true change-points a probability close to 1"
      published: Figure 5.8; the bound is ours
      where: {method: bram}
      measure: boundary_probability
      given: {on_true: true}
      within: [0.9, null]
    - claim: "Synth-BRAM: BRAM beats HBR, the Lasso and Banjo in AUROC and AUPREC"
      published: Figure 5.9
      measure: &areas [auroc, auprec]
      compare: {method: [bram, &homogeneous [hbr, lasso, banjo]]}
      expect: higher

- study: synth_bramp
  simulator: synth_bramp
  source: Thesis 5.5.2.2
  claims:
    - claim: "Synth-BRAMP: BRAMP finds most of the true boundaries"
      published: Figure 5.10; the bound on their mean probability is ours
      where: {method: bramp}
      measure: boundary_probability
      given: {on_true: true}
      within: [0.5, null]
    - claim: "Synth-BRAMP: a budget of 2 gives more false boundaries than one of 0.1"
      published: Figure 5.11
      measure: boundary_probability
      given: {on_true: false}
      compare: {method: [bramp_budget_two, bramp_budget_tenth]}
      expect: higher
    - claim: "Synth-BRAMP: budgets of 0.1 and 2 give the AUROC and AUPREC of a budget of 1"
      published: Figure 5.11
      measure: *areas
      compare: {method: [[bramp_budget_tenth, bramp_budget_two], bramp]}
      expect: same
    - claim: "Synth-BRAMP: BRAMP beats BRAM in AUROC and AUPREC"
      published: Figure 5.12
      measure: *areas
      compare: {method: [bramp, bram]}
      expect: higher
    - claim: "Synth-BRAMP: BRAMP and BRAM beat HBR, the Lasso and Banjo in AUROC and AUPREC"
      published: Figure 5.12
      measure: *areas
      compare: {method: [[bramp, bram], *homogeneous]}
      expect: higher

- study: autocorrelation
  simulator: food_web
  source: Thesis 5.5.3.1
  published: Figure 5.13
  measure: *areas
  each: {beta: [-2, -6]}
  compare: {autocorrelation: ["true", "false"]}
  expect: higher
  claims:
    - claim: The autocorrelation column raises BRAM's AUROC and AUPREC at β = -2 and -6
      where: {method: bram}
    - claim: The autocorrelation column raises HBR's AUROC and AUPREC at β = -2 and -6
      where: {method: hbr}

- study: food_web
  simulator: food_web
  source: Thesis 5.5.3.2
  published: Figures 5.14 and 5.15
  claims:
    - claim: "Food webs: BRAMP is at least as good as each other method, in AUROC and AUPREC"
      measure: *areas
      each: &predations {predation: [weak, strong]}
      compare: {method: [bramp, [bram, hbr, lasso, banjo]]}
      expect: not lower
    - claim: "Food webs: Banjo is the worst method"
      each: *predations
      compare: {method: [banjo, [bramp, bram, hbr, lasso]]}
      expect: lower
    - claim: "Food webs: the Lasso and HBR score the same"
      compare: {method: [lasso, hbr]}
      expect: same
    - claim: "Weak predation: BRAMP beats BRAM"
      where: &weak {predation: weak}
      compare: {method: [bramp, bram]}
      expect: higher
    - claim: "Weak predation: BRAMP and BRAM beat HBR and the Lasso"
      where: *weak
      compare: {method: [[bramp, bram], [hbr, lasso]]}
      expect: higher
    - claim: "Weak predation: HBR, the Lasso and Banjo score lower at β = -8 than at -2"
      where: *weak
      each: {method: *homogeneous}
      compare: {beta: [-8, -2]}
      expect: lower
    - claim: "Strong predation: BRAMP beats BRAM, HBR and the Lasso"
      where: {predation: strong}
      compare: {method: [bramp, [bram, hbr, lasso]]}
      expect: higher
    - claim: "Strong predation: BRAM scores the same as HBR and the Lasso"
      where: {predation: strong}
      compare: {method: [bram, [hbr, lasso]]}
      expect: same
    - claim: BRAMP's lead over BRAM, HBR and the Lasso is larger under weak predation than strong
      compare: {method: [bramp, [bram, hbr, lasso]], predation: [weak, strong]}
      expect: higher
    - claim: BRAM's lead over HBR is larger under weak predation than strong
      compare: {method: [bram, hbr], predation: [weak, strong]}
      expect: higher

# The table names no predation. Its gains are those that the text describes for weak predation.
- study: food_web
  simulator: food_web
  source: Thesis 5.5.3.2, Table 5.3
  expect: higher
  claims:
    - claim: "Weak predation, β = -2: BRAMP beats BRAM"
      published: p = 2.2e-4
      where: {predation: weak, beta: -2}
      compare: {method: [bramp, bram]}
    - claim: "Weak predation, β = -4: BRAMP beats BRAM"
      published: p = 1.9e-4
      where: {predation: weak, beta: -4}
      compare: {method: [bramp, bram]}
    - claim: "Weak predation, β = -6: BRAMP beats BRAM"
      published: p = 6.4e-3
      where: {predation: weak, beta: -6}
      compare: {method: [bramp, bram]}
    - claim: "Weak predation, β = -8: BRAMP does not beat BRAM"
      published: p = 0.14
      where: {predation: weak, beta: -8}
      compare: {method: [bramp, bram]}
      expect: not higher
    - claim: "Weak predation, β = -2: BRAMP beats HBR"
      published: p = 1.2e-6
      where: {predation: weak, beta: -2}
      compare: {method: [bramp, hbr]}
    - claim: "Weak predation, β = -4: BRAMP beats HBR"
      published: p = 2.9e-7
      where: {predation: weak, beta: -4}
      compare: {method: [bramp, hbr]}
    - claim: "Weak predation, β = -6: BRAMP beats HBR"
      published: p = 1.0e-7
      where: {predation: weak, beta: -6}
      compare: {method: [bramp, hbr]}
    - claim: "Weak predation, β = -8: BRAMP beats HBR"
      published: p = 1.9e-9
      where: {predation: weak, beta: -8}
      compare: {method: [bramp, hbr]}
    - claim: "Weak predation, β = -2: BRAMP beats the Lasso"
      published: p = 6.1e-4
      where: {predation: weak, beta: -2}
      compare: {method: [bramp, lasso]}
    - claim: "Weak predation, β = -4: BRAMP beats the Lasso"
      published: p = 7.2e-4
      where: {predation: weak, beta: -4}
      compare: {method: [bramp, lasso]}
    - claim: "Weak predation, β = -6: BRAMP beats the Lasso"
      published: p = 1.3e-8
      where: {predation: weak, beta: -6}
      compare: {method: [bramp, lasso]}
    - claim: "Weak predation, β = -8: BRAMP beats the Lasso"
      published: p = 9.3e-10
      where: {predation: weak, beta: -8}
      compare: {method: [bramp, lasso]}

- study: hebrides
  simulator: hebrides
  source: Thesis 5.5.4
  where: {method: bramp}
  given: {threshold: 0.1}
  claims:
    - claim: "Hebrides: about 39 of the 106 plants have a link with a probability above 0.1"
      published: 39 species
      measure: linked_species
      about: 39
    - claim: "Hebrides: Ranunculus bulbosus has about five such links"
      published: 5 links
      measure: partners
      given: {threshold: 0.1, species: Ranu_bul}
      about: 5
    - claim: "Hebrides: most of those links are positive"
      published: Figure 5.16
      measure: positive_share
      within: [0.5, null]
    - claim: "Hebrides: the gap statistic first accepts two clusters of the plants' segmentations"
      published: k = 2, and then 4
      where: {method: bram}
      measure: cluster_count
      given: {}
      about: 2
