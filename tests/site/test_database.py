import os
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from slangq.accounts import mail
from slangq.accounts.models import Collection, User
from slangq.accounts.notices import notify
from slangq.db import turns
from slangq.db.sql import fetch, fetch_joined
from tests import factories

ONE_COLLECTION = "FROM accounts_collection collection WHERE id = %s"


def fields_of(instance):
    values = [getattr(instance, field.attname) for field in instance._meta.concrete_fields]
    return [(value, type(value)) for value in values]


def test_a_written_out_query_gives_what_the_orm_gives(db):
    pk = factories.collection("example").pk
    for _ in range(12):  # PostgreSQL prepares it, and then settles on one plan
        [(found,)] = fetch_joined((Collection,), ONE_COLLECTION, pk)
        assert fields_of(found) == fields_of(Collection.objects.get(pk=pk))


def test_an_id_too_large_for_the_database_finds_nothing(db):
    assert fetch_joined((Collection,), ONE_COLLECTION, 10**30) == []


def test_a_session_that_has_run_out_is_signed_out(db, client):
    client.force_login(User.objects.create_user("reader"))
    assert "_auth_user_id" in client.session
    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    assert "_auth_user_id" not in client.session


@pytest.mark.sqlite
def test_a_turn_ends_with_its_commit_flushed_and_the_next_writer_let_in(transactional_db, monkeypatch):
    name, flushes, flush = connection.settings_dict["NAME"], [], os.fsync

    def watched(file):
        with closing(sqlite3.connect(name)) as other:
            [(committed,)] = other.execute("SELECT COUNT(*) FROM accounts_collection")
        flushes.append((file.name, committed, turns.TURN.locked()))
        flush(file)

    monkeypatch.setattr(os, "fsync", watched)
    with turns.in_turn():
        factories.collection("example")
    assert flushes == [(f"{name}-wal", 1, False)]


@pytest.mark.sqlite
def test_a_turn_that_fails_leaves_the_connection_fully_synchronous(transactional_db):
    with pytest.raises(ZeroDivisionError), turns.in_turn():
        raise ZeroDivisionError
    assert fetch("PRAGMA synchronous") == [(2,)]
    assert not turns.TURN.locked()


@pytest.mark.sqlite
def test_a_turn_works_on_a_database_that_is_a_link(transactional_db, monkeypatch, tmp_path):
    (link := tmp_path / "link.sqlite3").symlink_to(connection.settings_dict["NAME"])
    connection.close()
    monkeypatch.setitem(connection.settings_dict, "NAME", link)
    with turns.in_turn():
        factories.collection("example")
    assert Collection.objects.exists()
    connection.close()


@pytest.mark.sqlite
def test_e_mail_waits_for_the_flush_and_holds_up_no_writer(transactional_db, monkeypatch):
    reader, events = User.objects.create_user("reader", "reader@example.org"), []
    monkeypatch.setattr(os, "fsync", lambda file: events.append("flushed"))
    monkeypatch.setattr(mail, "send", lambda *message: events.append(("sent", turns.TURN.locked())))

    def commit_and_then_fail():
        with turns.in_turn():
            notify([reader], "A sentence is held.", "/")
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        commit_and_then_fail()
    assert events == ["flushed", ("sent", False)]
