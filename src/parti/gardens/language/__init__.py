"""Language models that read briefs, review prompts, and are fine-tuned to do so."""
