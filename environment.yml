# conda env create -f environment.yml, from this folder. The dependencies are listed once, in pyproject.toml.
name: gpubook
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .
