"""Generate design options, learn taste from a few picks, map every option and propose better ones."""
