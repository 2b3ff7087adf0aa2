"""What an annotation means in JSON: its schema, and how to make a value of it."""

from __future__ import annotations

import collections.abc as abc
import contextlib
import dataclasses
import enum
import sys
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Union


class Shape(NamedTuple):
    schema: dict[str, Any]
    make: Callable[[Any], Any]  # raises TypeError for a value that does not fit


ANYTHING = Shape({}, lambda value: value)

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_LISTS = (list, tuple, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection)
_UNIONS = (Union, getattr(types, "UnionType", Union))


def resolve(annotation: Any, names: dict[str, Any]) -> Any:
    """Evaluates an annotation. One that only a type checker can read stands for Any."""
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    with contextlib.suppress(NameError, TypeError, AttributeError):
        return typing.get_type_hints(holder, names, include_extras=True)["it"]
    return Any


def shape_of(hint: Any, within: tuple[Any, ...] = ()) -> Shape:
    """Raises TypeError for a type that JSON cannot give. A type within itself is not checked."""
    hint = type(None) if hint is None else hint
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint in (Any, object) or hint in within or isinstance(hint, typing.TypeVar):
        return ANYTHING

    def inner(part: Any) -> Shape:
        return shape_of(part, (*within, hint))

    if kind is Annotated:
        notes = [note for note in parts[1:] if isinstance(note, str)]
        schema, make = inner(parts[0])
        return Shape({**schema, "description": " ".join(notes)} if notes else schema, make)
    if _marker(hint) in ("Required", "NotRequired", "ReadOnly"):
        return inner(parts[0])
    for alias in ("__supertype__", "__value__"):  # NewType, and the type statement
        if hasattr(hint, alias):
            return inner(getattr(hint, alias))
    if kind in _SCALARS:
        return _scalar(kind)
    if kind is Literal:
        return _choice([(getattr(part, "value", part), part) for part in parts])
    if isinstance(kind, enum.EnumMeta):
        members: list[enum.Enum] = list(kind)
        return _choice([(member.value, member) for member in members])
    if kind in _UNIONS:
        return _union([inner(part) for part in parts])
    if kind is tuple and parts and parts[-1] is not ...:
        return _tuple([inner(part) for part in parts])
    if kind in _LISTS:
        return _list(kind if kind in _LISTS[:4] else list, inner(parts[0] if parts else Any))
    if kind in (dict, abc.Mapping, abc.MutableMapping) and (not parts or parts[0] in (str, Any)):
        return _mapping(inner(parts[1] if parts else Any))
    if dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"):
        return _record(kind, inner)
    raise TypeError(f"JSON cannot give {hint!r}")


def object_schema(fields: dict[str, Shape], required: list[str]) -> dict[str, Any]:
    properties = {name: shape.schema for name, shape in fields.items()}
    schema = {"type": "object", "properties": properties, "required": required}
    return {**schema, "additionalProperties": False}


def make_field(name: str, shape: Shape, value: Any) -> Any:
    try:
        return shape.make(value)
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None


def _marker(hint: Any) -> str | None:
    return getattr(typing.get_origin(hint), "_name", None)


def _expect(fits: bool, wanted: object, value: Any) -> Any:
    if not fits:
        raise TypeError(f"expected {wanted}, not {value!r:.80}")
    return value


def _scalar(kind: type) -> Shape:
    def make(value: Any) -> Any:
        if kind is int and type(value) is float and value.is_integer():
            return int(value)
        fits = type(value) is kind or (kind is float and type(value) is int)
        return _expect(fits, _SCALARS[kind], value)

    return Shape({"type": _SCALARS[kind]}, make)


def _choice(pairs: list[tuple[Any, Any]]) -> Shape:
    forms = [form for form, _ in pairs]

    def make(value: Any) -> Any:
        return pairs[forms.index(_expect(value in forms, f"one of {forms}", value))][1]

    return Shape({"enum": forms}, make)


def _union(choices: list[Shape]) -> Shape:
    def make(value: Any) -> Any:
        faults = []
        for choice in choices:
            try:
                return choice.make(value)
            except TypeError as error:
                faults.append(str(error))
        raise TypeError("; or ".join(faults))

    return Shape({"anyOf": [choice.schema for choice in choices]}, make)


def _list(kind: Any, item: Shape) -> Shape:
    def make(value: Any) -> Any:
        return kind(map(item.make, _expect(isinstance(value, list), "a list", value)))

    return Shape({"type": "array", "items": item.schema}, make)


def _tuple(items: list[Shape]) -> Shape:
    def make(value: Any) -> Any:
        fits = isinstance(value, list) and len(value) == len(items)
        _expect(fits, f"a list of {len(items)}", value)
        return tuple(item.make(part) for item, part in zip(items, value))

    return Shape({"type": "array", "prefixItems": [item.schema for item in items]}, make)


def _mapping(item: Shape) -> Shape:
    def make(value: Any) -> Any:
        _expect(isinstance(value, dict), "an object", value)
        return {name: make_field(name, item, part) for name, part in value.items()}

    return Shape({"type": "object", "additionalProperties": item.schema}, make)


def _record(kind: Any, inner: Callable[[Any], Shape]) -> Shape:
    """Describes a dataclass or a TypedDict."""
    names = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    if dataclasses.is_dataclass(kind):
        own = [field for field in dataclasses.fields(kind) if field.init]
        hints = {field.name: resolve(field.type, names) for field in own}
        required = [f.name for f in own if f.default is f.default_factory is dataclasses.MISSING]
    else:
        hints = {name: resolve(hint, names) for name, hint in kind.__annotations__.items()}
        required = [
            name
            for name, hint in hints.items()
            if name in kind.__required_keys__ and _marker(hint) != "NotRequired"
        ]
    fields = {name: inner(hint) for name, hint in hints.items()}
    build: Any = kind

    def make(value: Any) -> Any:
        fits = isinstance(value, dict) and set(required) <= set(value) <= set(fields)
        _expect(fits, f"an object with the fields {', '.join(fields)}", value)
        return build(**{name: make_field(name, fields[name], part) for name, part in value.items()})

    return Shape(object_schema(fields, required), make)
