"""Actions to types: sequences, HMMs, leave-one-out, baselines and the hierarchy."""
