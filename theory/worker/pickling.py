"""Values cross to a worker and back as they are: no constructor runs again on the other side."""

import copyreg
import io
from types import FunctionType
from typing import Any

import cloudpickle


def pickled(value: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind in copyreg.dispatch_table:  # such as a function that SymPy knows only by name
            return NotImplemented
        if isinstance(value, Exception) and isinstance(kind.__init__, FunctionType):
            return _bare_error, (kind, value.args), vars(value)  # its own arguments are not kept
        bases = {base.__name__: base for base in kind.__mro__ if str(base.__module__).startswith("sympy.")}
        if ("Expr" in bases or "Boolean" in bases) and value._args:
            # SymPy's own pickle evaluates, and would turn the step 1 + 1 = 2 into True.
            attributes, slots = object.__getstate__(value)  # type: ignore[misc]
            state = {**(attributes or {}), **slots}  # type: ignore[has-type]
            state = {key: state[key] for key in state if key not in ("_args", "_mhash", "_assumptions")}
            return bases["Basic"].__new__, (kind, *value._args), state
        return super().reducer_override(value)


def _bare_error(kind: type[Exception], arguments: tuple[Any, ...]) -> Exception:
    return kind.__new__(kind, *arguments)
