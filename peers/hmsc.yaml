name: tanglebank-hmsc
channels:
  - conda-forge
dependencies:
  - r-hmsc=3.3_7
