"""Makes tools of functions."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._shapes import ANYTHING, Shape, make_field, object_schema, resolve, shape_of


class Tool:
    """A function that scripts call as host.NAME.

    Its name, description and schemas come from the function, unless they are given. A script
    awaits it, unless awaited is false. With wait_ms each call has that long, and the script's
    clock stands still while it waits.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        description: str | None = None,
        input_schema: Mapping[str, Any] | None = None,
        output_schema: Mapping[str, Any] | None = None,
        awaited: bool = True,
        wait_ms: int = 0,
    ) -> None:
        self.function = function
        source = inspect.unwrap(function)
        while isinstance(source, functools.partial):
            source = inspect.unwrap(source.func)
        self.name = name or str(getattr(source, "__name__", type(source).__name__))
        try:
            self._signature = inspect.signature(function)
        except ValueError:  # as for some built-in functions
            self._signature = inspect.signature(lambda *args: None)
        # What a partial has fixed is not the script's to choose.
        self._fixed = set(function.keywords if isinstance(function, functools.partial) else ())
        parameters = [p for p in self._signature.parameters.values() if p.name not in self._fixed]
        self._signature = self._signature.replace(parameters=parameters)
        names = getattr(source if inspect.isroutine(source) else source.__call__, "__globals__", {})

        def shape(annotation: Any) -> Shape:
            absent = annotation is inspect.Parameter.empty
            return ANYTHING if absent else shape_of(resolve(annotation, names))

        self._shapes: dict[str, Shape] = {}
        for p in parameters:
            try:
                self._shapes[p.name] = shape(p.annotation)
            except TypeError as error:
                raise TypeError(f"the parameter {p.name} of {self.name}: {error}") from None
        try:
            returns = shape(self._signature.return_annotation).schema
        except TypeError:  # a call fails by name, if what it returns cannot be sent
            returns = {}
        self._fields = {
            "description": (inspect.getdoc(source) or "") if description is None else description,
            "inputSchema": self._schema() if input_schema is None else input_schema,
            "outputSchema": returns if output_schema is None else output_schema,
            "async": awaited,
            "waitMs": wait_ms,
        }

    def _schema(self) -> dict[str, Any]:
        parameters = self._signature.parameters.values()
        if any(p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters):
            return {}
        return object_schema(self._shapes, [p.name for p in parameters if p.default is p.empty])

    def _call(self, args: list[Any]) -> Any:
        """Calls the function. A last object is keywords if it can be, as both travel alike."""
        if not args or not isinstance(args[-1], dict):
            bound = self._bind(args, {})
        else:
            try:
                bound = self._bind(args[:-1], args[-1])
            except TypeError as as_keywords:
                try:
                    bound = self._bind(args, {})
                except TypeError:
                    raise as_keywords from None
        return self.function(*bound.args, **bound.kwargs)

    def _bind(self, args: list[Any], keywords: dict[str, Any]) -> inspect.BoundArguments:
        if fixed := self._fixed.intersection(keywords):
            raise TypeError(f"got an unexpected keyword argument {min(fixed)!r}")
        bound = self._signature.bind(*args, **keywords)
        for name, value in bound.arguments.items():
            make = functools.partial(make_field, name, self._shapes[name])
            kind = self._signature.parameters[name].kind
            if kind is inspect.Parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(map(make, value))
            elif kind is inspect.Parameter.VAR_KEYWORD:
                bound.arguments[name] = {key: make(item) for key, item in value.items()}
            else:
                bound.arguments[name] = make(value)
        return bound


def tools_of(given: Iterable[Any] | Mapping[str, Any]) -> dict[str, Tool]:
    """Returns tools by name, from a list or a mapping of functions and tools."""

    def made(item: Any) -> Tool:
        return item if isinstance(item, Tool) else Tool(item)

    if isinstance(given, Mapping):
        return {name: made(item) for name, item in given.items()}
    tools: dict[str, Tool] = {}
    for tool in map(made, given):
        if tools.setdefault(tool.name, tool) is not tool:
            raise ValueError(f"two tools are named {tool.name}: pass a dict to name them")
    return tools
