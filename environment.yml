# conda env create -f environment.yml && conda activate playtrace && playtrace figures
name: playtrace
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.13
  - dpkt>=1.9.8
  - hmmlearn>=0.3.3
  - ipykernel>=6.29
  - ipython>=8.20
  - ipywidgets>=8.1
  - joblib>=1.4
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - llvmlite>=0.44
  - matplotlib-base>=3.10
  - nbclient>=0.10
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10
  - pooch>=1.8
  - psutil>=5.9
  - pyarrow>=17
  - python-calamine>=0.3
  - pyzmq>=25
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn>=0.13
  - tqdm>=4.66
  - pip
  - pip:
      - --editable .[heroes,starcraft]
