"""Documents as discovery keeps them."""

from compression import zstd

import msgspec


class CleanDocument(msgspec.Struct, array_like=True, gc=False):
    """A document as it is kept: masked, and with no place for its author."""

    text: str
    month: str
    community: str
    columns: dict[str, str] | None


class BareText(msgspec.Struct, array_like=True, gc=False):
    """A CleanDocument whose other fields are passed over, which is quicker."""

    text: str


DOCUMENTS, TEXTS = msgspec.msgpack.Decoder(list[CleanDocument]), msgspec.msgpack.Decoder(list[BareText])


def packed(documents: list[CleanDocument]) -> bytes:
    return zstd.compress(msgspec.msgpack.encode(documents), 1)


def unpacked(content: bytes | memoryview) -> list[CleanDocument]:
    return DOCUMENTS.decode(zstd.decompress(content))


def texts_in(content: bytes) -> list[str]:
    return [each.text for each in TEXTS.decode(zstd.decompress(content))]
