name: tanglebank-grnboost2
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - arboreto==0.1.6
