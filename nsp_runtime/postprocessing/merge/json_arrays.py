"""Merges JSON arrays of objects, in any formatting, one object at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, TextIO

import msgspec

from nsp_runtime.errors import InputError
from nsp_runtime.postprocessing.merge.parts import PartFile, derive_accession
from nsp_runtime.tasks.layouts import JsonArrayLayout

JsonObject = dict[str, msgspec.Raw]

_BLOCK_SIZE = 2**20
# A pretty-printed protein of the maximum length has about 40 million characters.
_MAX_OBJECT_SIZE = 2**27
_WHITESPACE = re.compile(r"[ \t\n]*")
_OBJECT_DECODER = msgspec.json.Decoder(JsonObject)


def merge_json_arrays(
    layout: JsonArrayLayout, files: Sequence[PartFile], output: TextIO
) -> None:
    separator, first_provenance = "\n", None
    output.write("[")
    for file in files:
        for entry in iter_json_objects(file.path):
            protein_id = _decode_string(file.path, entry, "id")
            if key := layout.provenance_key:
                provenance = _decode_string(file.path, entry, key)
                first_provenance = first_provenance or provenance
                if provenance != first_provenance:
                    raise InputError(
                        f"{file.path} has {key} {provenance!r}, but {files[0].path} "
                        f"has {first_provenance!r}; run all parts with the same model"
                    )
            if new_id := file.part.new_ids.get(protein_id):
                _rename_protein(file.path, entry, protein_id, new_id)
            text = msgspec.json.encode(entry).decode()
            file.add_protein(protein_id, text)
            output.write(separator + text)
            separator = ",\n"
    output.write("\n]\n")


def iter_json_objects(path: Path) -> Iterator[JsonObject]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        scanner = _ArrayScanner(path, file)
        scanner.consume_token("[")
        if is_finished := scanner.peek_character() == "]":
            scanner.consume_token("]")
        while not is_finished:
            yield scanner.read_object()
            is_finished = scanner.consume_token(",]") == "]"
        if scanner.peek_character():
            scanner.raise_syntax_error("text follows the array")


class _ArrayScanner:
    """A buffer over `file`, because the array may be larger than memory."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self._path, self._file = path, file
        self._buffer, self._offset, self._line_number = "", 0, 1
        self._decoder = json.JSONDecoder()

    def peek_character(self) -> str:
        """The next character that is not whitespace, or "" at the end of the file."""
        while True:
            whitespace = _WHITESPACE.match(self._buffer, self._offset)
            self._offset = whitespace.end() if whitespace else self._offset
            if self._offset < len(self._buffer) or not self._extend_buffer():
                return self._buffer[self._offset : self._offset + 1]

    def consume_token(self, tokens: str) -> str:
        token = self.peek_character()
        if not token or token not in tokens:
            self.raise_syntax_error(f"expected {' or '.join(map(repr, tokens))}")
        self._offset += 1
        return token

    def read_object(self) -> JsonObject:
        if self.peek_character() != "{":
            self.raise_syntax_error("expected an object")
        # An object that fills one line is validated without decoding its numbers.
        if (line_end := self._buffer.find("\n", self._offset)) >= 0:
            line = self._buffer[self._offset : line_end].removesuffix(",")
            with suppress(msgspec.DecodeError):
                entry = _OBJECT_DECODER.decode(line)
                self._offset += len(line)
                return entry
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._offset)
            except json.JSONDecodeError as error:
                if len(self._buffer) > _MAX_OBJECT_SIZE or not self._extend_buffer():
                    self.raise_syntax_error(f"{error.msg} in this object")
            else:
                self._check_finite_numbers(end)
                self._offset = end
                return _OBJECT_DECODER.decode(msgspec.json.encode(value))

    def raise_syntax_error(self, cause: str) -> NoReturn:
        line_number = self._line_number + self._buffer.count("\n", 0, self._offset)
        raise InputError(
            f"{self._path}, line {line_number}: invalid or truncated JSON ({cause})"
        )

    def _check_finite_numbers(self, end: int) -> None:
        """The json module accepts NaN and Infinity, which are not JSON."""
        try:
            _OBJECT_DECODER.decode(self._buffer[self._offset : end])
        except msgspec.DecodeError as error:
            self.raise_syntax_error(str(error))

    def _extend_buffer(self) -> bool:
        """Drop the consumed text and at least double the rest; False at the end."""
        self._line_number += self._buffer.count("\n", 0, self._offset)
        remainder, self._offset = self._buffer[self._offset :], 0
        block = self._file.read(max(_BLOCK_SIZE, len(remainder)))
        self._buffer = remainder + block + self._file.readline(_BLOCK_SIZE)
        return bool(block)


def _decode_string(path: Path, entry: JsonObject, key: str) -> str:
    try:
        return msgspec.json.decode(entry[key], type=str)
    except (KeyError, msgspec.ValidationError):
        raise InputError(f"{path} has an object without a string {key!r}") from None


def _rename_protein(
    path: Path, entry: JsonObject, protein_id: str, new_id: str
) -> None:
    values = {"id": new_id, "accession": derive_accession(new_id)}
    if "desc" in entry:
        header = _decode_string(path, entry, "desc")
        values["desc"] = new_id + header.removeprefix(protein_id)
    for key in values.keys() & entry.keys():
        entry[key] = msgspec.Raw(msgspec.json.encode(values[key]))
