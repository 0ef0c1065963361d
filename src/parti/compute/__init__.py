"""Where and how work runs: devices, pretrained models, the parallel map and progress."""
