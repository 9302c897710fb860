"""Commands that train and use classifiers of place."""
