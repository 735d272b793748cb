"""What is shown of runs: tables, charts, comparisons and downloads."""
