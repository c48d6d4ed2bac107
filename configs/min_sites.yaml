# The author's BRAMP makes no segment of fewer than 9 sites, which the thesis does not say, and our
# fan-in of 5 is an assumption. These studies ask whether either explains where our results differ.
outdir: results/min_sites

studies:
  small_segments_on_webs:
    description: Does a limit on small segments give BRAMP its published lead over HBR?
    simulator: food_web
    factors:
      predation: [weak, strong]
      beta: [-2, -4, -6, -8]
    replicates: 8
    methods:
      hbr:
      bramp:
      nine_sites: &nine {method: bramp, min_sites: 9}
      nine_sites_two_parents: &nine_and_two {method: bramp, min_sites: 9, fan_in: 2}
    split: predation
    figures:
      accuracy: {kind: box, scores: [auroc, auprec]}
      against_hbr: {kind: paired, focus: hbr}

  small_segments_in_hebrides:
    description: Does it make the chains agree on the Hebrides, and leave fewer plants with a link?
    simulator: hebrides
    methods:
      nine_sites: *nine
      nine_sites_two_parents: *nine_and_two
      forty_sites: {method: bramp, min_sites: 40}
    blocks: 10
    figures:
      network: {threshold: 0.1}
