"""How a garden looks: its materials, skies and plants, and the pictures made with them."""
