# In a clone: conda env create -f environment.yml && conda activate sbc-lab && sbc-lab lab
name: sbc-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.18
  - filelock>=3.29.5
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - markdown-it-py>=3
  - matplotlib-base>=3.9
  - nbval>=0.11
  - numpy>=2.2
  - onnxruntime>=1.20
  - pandas>=2.2
  - platformdirs>=4
  - pyarrow>=16
  - pystemmer>=3
  - python-xxhash>=3.4
  - scipy>=1.13
  - tqdm>=4.66
  - webencodings>=0.5
  - pip
  - pip:
      - --editable .  # also brings the libraries that are not listed above
