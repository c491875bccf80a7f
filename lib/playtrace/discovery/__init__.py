"""An extension: player types without the paper's Table 1, and without labels."""

# The cache's key covers the modules loaded so far. Loading these together keeps it the same
# when a notebook is run a second time.
from playtrace.discovery.auto import AutoHMMClassifier
from playtrace.discovery.comparison import compare_classifiers
from playtrace.discovery.mixture import HMMMixture
