"""A module here is found by itself. It lists its Task classes in `TASKS`."""
