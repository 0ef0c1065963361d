"""What can be measured in a picture, and what people will make of it."""
