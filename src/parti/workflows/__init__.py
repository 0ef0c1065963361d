"""The Python API: what the command line and the studio both call."""
