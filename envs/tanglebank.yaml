# The jobs' environment under `--sdm conda`. Its versions are those of requirements.txt, so that
# it gives the same numbers.
channels:
  - conda-forge
dependencies:
  - python=3.15
  - pip
  - pip:
      - gillespy2==1.8.3
      - Jinja2==3.1.6
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - networkx==3.7
      - numba==0.68.1
      - numpy==2.5.5
      - openpyxl==3.1.5
      - pandas==3.1.2
      - platformdirs==4.17.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
      - rdata==1.1.0
      - scikit-learn==1.10.0
      - threadpoolctl==3.8.0
      - scipy==1.18.1
      - seaborn==0.13.2
      - snakemake==9.27.2
      - statsmodels==0.15.0
