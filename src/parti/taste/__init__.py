"""Learning taste from picks and ratings. It sees arrays of features and nothing of how they were made."""
