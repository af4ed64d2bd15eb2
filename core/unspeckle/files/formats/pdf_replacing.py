"""Give a PDF's streams new data, without holding a whole book of it in memory."""

import base64
import tempfile
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

from pikepdf import Dictionary, Name, Object, Pdf

_MOST_BYTES_HELD = 16 << 20


class StreamFilter(NamedTuple):
    name: str
    parameters: Any = None


class Replacement(NamedTuple):
    data: bytes
    filters: list[StreamFilter]

    def write_to(self, stream: Object) -> None:
        names = [Name(each.name) for each in self.filters]
        parameters = [Dictionary(each.parameters) if each.parameters else None for each in self.filters]
        stream.write(self.data)
        stream.Filter = names if len(names) > 1 else names[0]
        if any(each.parameters for each in self.filters):
            stream.DecodeParms = parameters if len(names) > 1 else parameters[0]
        if Name.DL in stream:
            del stream.DL


class Replacer(ExitStack):
    """qpdf keeps new data in memory until it saves, unless it comes in a JSON file. That lasts until exit."""

    def __init__(self, document: Pdf) -> None:
        super().__init__()
        self._document, self._held = document, 0
        self._spool: IO[bytes] | None = None
        self._spooled: list[Object] = []

    def replace(self, number: tuple[int, int], replacement: Replacement) -> None:
        stream = self._document.get_object(number)
        self._held += len(replacement.data)
        # The pikepdf that older Macs get reads no JSON.
        if self._held <= _MOST_BYTES_HELD or not hasattr(Pdf, "update_from_qpdf_json"):
            replacement.write_to(stream)
            return
        replacement._replace(data=b"").write_to(stream)
        opening = b"," if self._spool else b'{"qpdf": [{"jsonversion": 2}, {'
        self._spool = self._spool or self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        entry = b'"obj:%d %d R": {"stream": {"dict": {}, "data": "%b"}}'
        self._spool.write(opening + entry % (*number, base64.b64encode(replacement.data)))
        self._spooled.append(stream)

    def finish(self) -> None:
        if not self._spool:
            return
        self._spool.write(b"}]}")
        self._spool.seek(0)
        # They stay out of the JSON, where a palette can be mistaken for text and recoded.
        dictionaries = [stream.stream_dict for stream in self._spooled]
        self._document.update_from_qpdf_json(self._spool)  # type: ignore[arg-type]
        for stream, dictionary in zip(self._spooled, dictionaries, strict=True):
            stream.stream_dict = dictionary
