"""What would otherwise pile up over the years."""

import time
from contextlib import suppress

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from slangq.accounts.models import SignInLink

DAY = 24 * 3600


def tidy() -> None:
    SessionStore.clear_expired()
    SignInLink.objects.filter(ends_at__lt=timezone.now()).delete()
    # A kill leaves behind the upload that was arriving.
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < time.time() - DAY:
                path.unlink()
