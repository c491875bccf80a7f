"""For any classifier: labels, folds, the one cross-validation, and how sure an accuracy is."""
