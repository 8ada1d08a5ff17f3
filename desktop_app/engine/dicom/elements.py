"""The data elements of a DICOM file (PS3.5 chapter 7), found in place and decoded only when asked for.

pydicom makes objects of every item and value, which costs more than all of a case's DVHs, and it accepts a
file that is cut short. It still supplies the dictionary, the character sets and the pixel decoders.
"""

import math
import struct
import warnings
import zlib
from dataclasses import dataclass, replace

from pydicom import charset, uid
from pydicom.datadict import keyword_dict
from pydicom.valuerep import EXPLICIT_VR_LENGTH_32, PN_DELIMS, STANDARD_VR, TEXT_VR_DELIMS

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.case import Source
from desktop_app.engine.dicom.sources import read_bytes

_PIXELS, _ITEM, _ITEM_END, _SEQUENCE_END = 0x7FE00010, 0xFFFEE000, 0xFFFEE00D, 0xFFFEE0DD
_UNDEFINED = 0xFFFFFFFF
_VRS = frozenset(vr.value.encode() for vr in STANDARD_VR)
_LONG_VRS = frozenset(vr.value.encode() for vr in EXPLICIT_VR_LENGTH_32)
_HEAD_BYTES = 16384

# What cannot be decoded shows as replacement characters in the name, which says more than Python's warning.
warnings.filterwarnings("ignore", module=r"pydicom\.charset")


class CutShort(ValueError):
    def __init__(self) -> None:
        super().__init__("it is cut short, or an element claims more bytes than there are")


@dataclass
class _File:
    data: bytes
    order: str = "<"
    syntax: str = ""
    character_sets: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.implicit = struct.Struct(f"{self.order}HHI").unpack_from
        self.explicit = struct.Struct(f"{self.order}HH2sH").unpack_from
        self.long = struct.Struct(f"{self.order}I").unpack_from


class Elements:
    """A data set or one item of a sequence. What is absent, blank or invalid reads as empty or None."""

    __slots__ = ("_depth", "_explicit", "_nested", "_spans", "end", "file")

    def __init__(
        self, file: _File, at: int, end: int, explicit: bool = True, depth: int = 0, last: int = _PIXELS
    ) -> None:
        if depth > limits.NESTING:
            raise ValueError(f"its sequences are nested more than {limits.NESTING} deep")
        data = file.data
        self.file, self._depth = file, depth
        # Writers mislabel their encoding, and a sequence stored as UN is implicit inside an explicit file.
        self._explicit = explicit = explicit and data[at + 4 : at + 6] in _VRS
        self._spans: dict[int, tuple[int, int]] = {}
        self._nested: dict[int, list[Elements]] = {}
        spans, vr, held = self._spans, b"", len(data)
        while at < end:
            if at + 8 > held:
                raise CutShort
            if explicit:
                group, element, vr, length = file.explicit(data, at)
            else:
                group, element, length = file.implicit(data, at)
            tag = group << 16 | element
            if tag == _ITEM_END and depth:
                at += 8
                break
            if not depth and (tag > last or (not tag and spans)):
                break
            at += 8
            if vr in _LONG_VRS:
                if at + 4 > held:
                    raise CutShort
                (length,) = file.long(data, at)
                at += 4
            elif group == 0xFFFE or (explicit and vr not in _VRS):
                raise ValueError(f"it is damaged at byte {at - 8:,}")
            start = at
            if length != _UNDEFINED:
                at += length
            elif tag == _PIXELS and not depth:
                at = end
            else:
                opaque = tag == _PIXELS or vr in (b"OB", b"OW") or group % 2 == 1
                self._nested[tag], at = self._read_items(at, end, opaque)
            spans[tag] = start, at
            if tag == last and not depth:
                break
        if at > end:
            raise CutShort
        self.end = at

    def _read_items(
        self, at: int, end: int, opaque: bool, delimited: bool = True
    ) -> tuple[list["Elements"], int]:
        file, items = self.file, []
        while delimited or at < end:
            if at + 8 > min(end, len(file.data)):
                raise CutShort
            group, element, length = file.implicit(file.data, at)
            at += 8
            if group << 16 | element == _SEQUENCE_END:
                break
            if group << 16 | element != _ITEM:
                raise ValueError(f"it is damaged at byte {at - 8:,}")
            stop = end if length == _UNDEFINED else at + length
            if stop > end:
                raise CutShort
            if length == _UNDEFINED or not opaque:
                items.append(Elements(file, at, stop, self._explicit, self._depth + 1))
            at = items[-1].end if length == _UNDEFINED else stop
        return items, at

    def __contains__(self, keyword: str) -> bool:
        return keyword_dict[keyword] in self._spans

    def span(self, keyword: str) -> tuple[int, int]:
        """Where the value starts and ends in `file.data`."""
        return self._spans.get(keyword_dict[keyword], (0, 0))

    def raw(self, keyword: str) -> bytes:
        start, end = self._spans.get(keyword_dict[keyword], (0, 0))
        return self.file.data[start:end]

    def items(self, keyword: str) -> list["Elements"]:
        nested = self._nested.get(keyword_dict[keyword])
        return self._read_items(*self.span(keyword), False, False)[0] if nested is None else nested

    def under(self, *keywords: str) -> list["Elements"]:
        """All the items at the end of a path of sequences."""
        found = [self]
        for keyword in keywords:
            found = [item for parent in found for item in parent.items(keyword)]
        return found

    def code(self, keyword: str) -> str:
        """A code string or a UID."""
        return self.raw(keyword).strip(b" \0").decode("latin-1").upper()

    def text(self, keyword: str) -> str:
        value = self.raw(keyword).strip(b" \0")
        if value.isascii() and b"\x1b" not in value:
            return value.decode()
        if any(self.file.character_sets):
            delimiters = TEXT_VR_DELIMS | PN_DELIMS if keyword == "PatientName" else TEXT_VR_DELIMS
            encodings = charset.convert_encodings(list(self.file.character_sets))
            return charset.decode_bytes(value, encodings, delimiters)
        try:
            return value.decode()
        except UnicodeDecodeError:
            return value.decode("latin-1")

    def numbers(self, keyword: str) -> tuple[float, ...]:
        """The values of a decimal or integer string."""
        try:
            values = tuple(map(float, text.split(b"\\"))) if (text := self.raw(keyword).strip(b" \0")) else ()
        except ValueError:
            return ()
        return values if all(map(math.isfinite, values)) else ()

    def positive(self, keyword: str) -> float | None:
        values = self.numbers(keyword)
        return values[0] if len(values) == 1 and values[0] > 0 else None

    def integer(self, keyword: str) -> int | None:
        values = self.numbers(keyword)
        return int(values[0]) if len(values) == 1 and values[0].is_integer() else None

    def unsigned(self, keyword: str) -> int:
        """A binary value, or 0."""
        return int.from_bytes(self.raw(keyword), "little" if self.file.order == "<" else "big")


def _parse(data: bytes, size: int) -> Elements:
    file, at = _File(data), 132 if data[128:132] == b"DICM" else 4 * data.startswith(b"DICM")
    if data[at : at + 2] == b"\x02\x00":
        meta = Elements(file, at, size, last=0x0002FFFF)
        file.syntax, at = meta.code("TransferSyntaxUID"), meta.end
    if file.syntax == uid.DeflatedExplicitVRLittleEndian:
        stream = zlib.decompressobj(-zlib.MAX_WBITS)
        file.data = data[:at] + stream.decompress(data[at:], limits.FILE_BYTES)
        if stream.unconsumed_tail:
            raise ValueError(f"it unpacks to more than the limit of {limits.FILE_BYTES:,} bytes")
        if not stream.eof:
            raise CutShort
        size = len(file.data)
    elif file.syntax == uid.ExplicitVRBigEndian or data[at : at + 2] == b"\x00\x08":
        file = replace(file, order=">")
    elements = Elements(file, at, size)
    if len(file.data) < size and "PixelData" not in elements:
        raise CutShort
    file.character_sets = tuple(name.strip() for name in elements.code("SpecificCharacterSet").split("\\"))
    return elements


def read_elements(source: Source) -> Elements:
    return _parse(*read_bytes(source))


def read_header(source: Source) -> Elements | None:
    """Everything before the pixels. None if the file is not DICOM."""
    head, size = read_bytes(source, _HEAD_BYTES)
    bare = head[:2] in (b"\x02\x00", b"\x08\x00") and head[3:4] == b"\x00"
    if not (bare or head.startswith((b"DICM", b"\x00\x08\x00")) or head[128:132] == b"DICM"):
        return None
    try:
        return _parse(head, size)
    except CutShort:
        return read_elements(source)
