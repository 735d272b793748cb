"""Django's sessions, with the read that begins every request written out."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from slangq.db.sql import fetch_joined


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        query = "FROM django_session session WHERE session_key = %s"
        for (session,) in fetch_joined((Session,), query, self.session_key):
            if session.expire_date > timezone.now():
                return session
        self._session_key = None
        return None
