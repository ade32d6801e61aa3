"""Users' files, data frames and scikit-learn models, turned into the model."""
