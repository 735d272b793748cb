"""What both apps stand on: settings, accounts, jobs, model backends and the page frame."""
