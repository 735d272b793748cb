"""The append-only log of who saw restricted text and who changed what others may see."""

from slangq.accounts.models import AuditEntry, Collection, User


def record(by: User, collection: Collection | None, action: str, subject: object, detail: str = "") -> None:
    """`action` reads like "role.granted". Neither `subject` nor `detail` may quote a sentence."""
    AuditEntry.objects.create(
        collection=collection,
        actor=by.username,
        action=action,
        subject=str(subject)[:200],
        detail=detail[:400],
    )
