"""An extension: player types without the paper's Table 1, and without labels."""

from playtrace.discovery.auto import AutoHMMClassifier
from playtrace.discovery.comparison import compare_classifiers
from playtrace.discovery.mixture import HMMMixture
