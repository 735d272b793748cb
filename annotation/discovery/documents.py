"""Documents as discovery keeps them. Mining's other processes read them too, without Django."""

from compression import zstd

import msgspec

from annotation.corpus.readers.base import Batch, Document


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


def batch_of(content: bytes, is_whole: bool) -> Batch:
    documents = [Document(each.text, each.month, each.community, each.columns) for each in unpacked(content)]
    return Batch(documents, clean=str, is_whole=is_whole)
