"""Models that run in this process. Nothing here imports Django."""
