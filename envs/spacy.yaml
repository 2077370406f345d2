# The parser behind the handcrafted model of Baker et al. 2016:
#   conda env create --prefix ./spacy-env --file envs/spacy.yaml
#   export FEWLABEL_SPACY_PYTHON=$PWD/spacy-env/bin/python
channels:
  - conda-forge
dependencies:
  - python=3.11
  - click  # spaCy imports it without asking for it
  - spacy=3.8.11
  - spacy-model-en_core_web_sm=3.8.0
