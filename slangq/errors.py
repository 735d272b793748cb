class InputError(Exception):
    """Something that the user can put right.

    The message is shown as it is on pages, in the API, in commands and on jobs, so it names the cause
    and the remedy, and never quotes a sentence of the corpus.
    """
