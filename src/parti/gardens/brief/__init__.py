"""From free text to a typed brief, a structured prompt and a LoRA plan."""
