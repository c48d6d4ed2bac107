name: tanglebank-inferelator
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - inferelator==0.6.4
      # Its reader of sample sheets fails on numpy 2.6.
      - numpy==2.5.5
