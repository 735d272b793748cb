"""What tasks and presets are made of. Plain Python: no database, queue or network."""
