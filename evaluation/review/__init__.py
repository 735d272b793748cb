"""People's review of what models wrote, through the labelling queue."""
