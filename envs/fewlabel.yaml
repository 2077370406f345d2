# The environment of every rule under `--sdm conda`. The versions are those of requirements.txt.
# `nodefaults` is left out: conda 26.7 takes it for a channel, which a mirror of conda-forge lacks.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - chardet=7.4.3
  - defusedxml=0.7.1
  - filelock=4.2.0
  - gensim=4.4.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - nltk=3.10.3
  - numba=0.68.0
  - numpy=2.4.6
  - openpyxl=3.1.5
  - pandas=3.0.6
  - platformdirs=4.13.0
  - pooch=1.9.0
  - pot=0.9.6.post1
  - psutil=7.2.2
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pylatexenc=2.10
  - python-dateutil=2.9.0.post0
  - pytorch=2.13.0   # conda takes the CUDA build where it finds a GPU: see docs/clusters.md
  - pyyaml=6.0.3
  - regex=2026.9.29
  - safetensors=0.8.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - threadpoolctl=3.7.0
  - transformers=5.17.0
  - xlrd=2.0.2
  - xopen=2.1.0
  - pip
  - pip:   # versions that a mirror of conda-forge may lack
      - onnxruntime==1.32.0
      - rapidfuzz==4.0.1
