"""The default wording of the tasks' prompts, and the reading of replies to them. Plain Python."""
