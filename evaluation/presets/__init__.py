"""A module here is found by itself. It lists its presets in `PRESETS`."""
