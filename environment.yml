# Python comes from conda; the libraries come from the same lock file that `make` uses.
name: mlcourse
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r requirements.lock
      - -e .
