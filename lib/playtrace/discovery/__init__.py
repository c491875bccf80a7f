"""An extension: player types without the paper's Table 1, and without labels."""
