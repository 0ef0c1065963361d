"""The HTTP API, by screen."""
