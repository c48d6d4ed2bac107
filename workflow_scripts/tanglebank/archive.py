"""Values as a NumPy `.npz` file of JSON and arrays, which runs no code when it is opened.

The entry `json` holds `value`, the `objects` to which it refers by number, and the `names` that
lists of text are drawn from. The arrays of one type lie end to end in one entry, `arrays_N`, since
each entry is slow to open. A dataclass, a named tuple or a group of settings is its class's name
and its fields, so a new field needs nothing here, and takes its default in an older file.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from tanglebank.errors import InputError
from tanglebank.settings import Settings

# From this many on, texts are stored as positions in `names`, and each such list once.
MANY_NAMES = 16


def write_archive(path: Path, value: object) -> None:
    """As `np.savez` would with each entry's parts joined, but without that copy in memory."""
    with ZipFile(path, "w") as archive:
        for name, parts in _Packer().entries(value).items():
            header = npy.header_data_from_array_1_0(parts[0]) | {"shape": (sum(map(len, parts)),)}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                npy.write_array_header_1_0(entry, header)
                entry.writelines(part.tobytes() for part in parts)


def read_archive(path: str | Path) -> Any:
    try:
        with np.load(path, allow_pickle=False) as entries:
            return _Unpacker(dict(entries)).whole()
    except (BadZipFile, EOFError, LookupError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not from tanglebank ({error}).") from None


def content_digest(value: object) -> str:
    """Digest of all that an archive of the value would hold."""
    digest = hashlib.sha256()
    for parts in _Packer().entries(value).values():
        digest.update(str(parts[0].dtype).encode())
        for part in parts:
            digest.update(part.tobytes())
    return digest.hexdigest()[:16]


class _Packer:
    """Turns a value into JSON's own types, or into `{kind: parts}`."""

    def __init__(self) -> None:
        self._objects: list[Any] = []
        # The object is held so that no other can take its id.
        self._numbers: dict[int, tuple[int, object]] = {}
        self._names: dict[str, int] = defaultdict(lambda: len(self._names))
        self._tuples: dict[tuple[str, ...], Any] = {}
        self._arrays: dict[np.dtype[Any], list[Any]] = defaultdict(list)
        self._ends: dict[np.dtype[Any], int] = defaultdict(int)

    def entries(self, value: object) -> dict[str, list[Any]]:
        """The flat parts of each."""
        whole = {"value": self.pack(value), "objects": self._objects, "names": list(self._names)}
        arrays = {f"arrays_{number}": parts for number, parts in enumerate(self._arrays.values())}
        return {"json": [np.frombuffer(json.dumps(whole).encode(), np.uint8)], **arrays}

    def pack(self, value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case np.generic():
                return self.pack(value.item())
            case np.ndarray() if value.dtype.hasobject:
                return {"objects": [self.pack(list(value.flat)), list(value.shape)]}
            case np.ndarray():
                return self._array(value)
            case list() if _are_many_names(value):
                return {"list": [self._many_names(tuple(value))]}
            case tuple() if type(value) is tuple and _are_many_names(value):
                return self._many_names(value)
            case list():
                return [self.pack(item) for item in value]
            case tuple() if not hasattr(value, "_fields"):
                return {"tuple": [self.pack(list(value))]}
            case Mapping():
                return {"dict": [self.pack(list(value)), self.pack(list(value.values()))]}
            case set() | frozenset():
                return {type(value).__name__: [self.pack(sorted(value))]}
            case bytes():
                return {"bytes": [self._array(np.frombuffer(value, np.uint8))]}
            case Path():
                return {"path": [str(value)]}
            case date() if type(value) is date:
                return {"date": [value.isoformat()]}
            case pd.DataFrame() | pd.Series() | pd.Index():
                kind, *parts = _table_parts(value)
                return {kind: self.pack(parts)}
        return None if value is pd.NA else self._object(value)

    def _array(self, array: Any) -> Any:
        """Sums round differently in another order in memory, so that is kept."""
        order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
        self._arrays[array.dtype].append(array.ravel(order))
        entry, start = list(self._arrays).index(array.dtype), self._ends[array.dtype]
        self._ends[array.dtype] += array.size
        return {"array": [f"arrays_{entry}", start, start + array.size, list(array.shape), order]}

    def _many_names(self, names: tuple[str, ...]) -> Any:
        if (packed := self._tuples.get(names)) is None:
            codes = np.fromiter(map(self._names.__getitem__, names), np.int32)
            packed = self._tuples[names] = {"names": self._array(codes)["array"][:3]}
        return packed

    def _object(self, value: Any) -> Any:
        if id(value) not in self._numbers:
            kind = type(value)
            if not _is_storable(kind):
                raise InputError(f"A {kind.__name__} cannot be stored with a run: {value!r:.80}")
            if isinstance(value, Settings):
                # The others have their defaults.
                names = sorted(value.model_fields_set)
            else:
                names = getattr(value, "_fields", []) or [f.name for f in fields(value) if f.init]
            parts = {name: self.pack(getattr(value, name)) for name in names}
            self._numbers[id(value)] = len(self._objects), value
            self._objects.append([f"{kind.__module__}:{kind.__name__}", parts])
        return {"object": [self._numbers[id(value)][0]]}


def _are_many_names(values: Sequence[object]) -> bool:
    return len(values) >= MANY_NAMES and set(map(type, values)) == {str}


def _table_parts(value: Any) -> tuple[Any, ...]:
    if isinstance(value, pd.RangeIndex):
        return "range", value.start, value.stop, value.step, value.name
    if isinstance(value, pd.MultiIndex):
        return "levels", list(map(value.get_level_values, range(value.nlevels)))
    if isinstance(value, pd.DataFrame):
        types = set(value.dtypes)
        if len(types) == 1 and _is_plain(*types):
            return "matrix", value.to_numpy(), value.index, value.columns, value.attrs
        columns = [_column_parts(column) for _, column in value.items()]
        return "table", columns, value.index, value.columns, value.attrs
    if isinstance(value, pd.Index):
        return "index", *_column_parts(value), value.name
    return "column", *_column_parts(value), value.name, value.index


def _column_parts(column: Any) -> list[Any]:
    return [column.to_numpy() if _is_plain(column.dtype) else column.tolist(), str(column.dtype)]


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and not dtype.hasobject


def _is_storable(kind: type) -> bool:
    is_record = is_dataclass(kind) or issubclass(kind, Settings) or hasattr(kind, "_fields")
    return is_record and kind.__module__.startswith("tanglebank.")


class _Unpacker:
    def __init__(self, entries: Mapping[str, Any]) -> None:
        self._json = json.loads(entries["json"].tobytes())
        self._objects: list[Any] = []
        names = np.array(self._json["names"], object)
        self._makers: dict[str, Callable[..., Any]] = {
            "array": lambda entry, start, end, shape, order: entries[entry][start:end].reshape(
                shape, order=order
            ),
            "objects": lambda items, shape: np.fromiter(items, object).reshape(shape),
            "names": cache(lambda entry, start, end: tuple(names[entries[entry][start:end]])),
            "list": list,
            "object": self._objects.__getitem__,
            "tuple": tuple,
            "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
            "set": set,
            "frozenset": frozenset,
            "bytes": np.ndarray.tobytes,
            "path": Path,
            "date": date.fromisoformat,
            "range": lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
            "levels": pd.MultiIndex.from_arrays,
            "index": lambda items, dtype, name: pd.Index(items, dtype, None, name, False),
            "column": lambda items, dtype, name, index: pd.Series(items, index, dtype, name),
            "matrix": lambda values, *labels: _labelled(pd.DataFrame(values, copy=False), *labels),
            "table": _table,
        }

    def whole(self) -> Any:
        """An object comes after those that it holds."""
        for name, parts in self._json["objects"]:
            kind = resolve_name(name) if name.startswith("tanglebank.") else object
            if not (isinstance(kind, type) and _is_storable(kind)):
                raise ValueError(f"it names {name}")
            make = kind.model_construct if issubclass(kind, Settings) else kind
            self._objects.append(make(**{key: self.unpack(part) for key, part in parts.items()}))
        return self.unpack(self._json["value"])

    def unpack(self, packed: Any) -> Any:
        if isinstance(packed, list):
            return [self.unpack(item) for item in packed]
        if isinstance(packed, dict):
            ((kind, parts),) = packed.items()
            return self._makers[kind](*self.unpack(parts))
        return packed


def _table(columns: list[Any], index: pd.Index, *labels: Any) -> pd.DataFrame:
    typed = (pd.Series(items, dtype=dtype) for items, dtype in columns)
    return _labelled(pd.DataFrame(dict(enumerate(typed)), range(len(index))), index, *labels)


def _labelled(table: pd.DataFrame, index: pd.Index, columns: pd.Index, attrs: Any) -> pd.DataFrame:
    table.index, table.columns, table.attrs = index, columns, attrs
    return table
