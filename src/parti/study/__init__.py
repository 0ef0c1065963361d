"""A study: its records and their storage."""
