"""Frames and arrays as CSV, so that the program's reader decides what they mean, and back."""

from __future__ import annotations

import datetime
import io
import os
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike, NDArray

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Mapping[str, ArrayLike] | ArrayLike"
TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def is_path(data: object) -> bool:
    return isinstance(data, (str, os.PathLike))


def path_argument(path: Any) -> str:
    """So that the program does not take it for a flag."""
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def has_names(data: Any) -> bool:
    fields = getattr(getattr(data, "dtype", None), "names", None)
    return hasattr(data, "columns") or isinstance(data, Mapping) or fields is not None


def to_frame(data: Any, inputs: Sequence[str] = (), optional: int = 0) -> pd.DataFrame:
    """A frame that may be given more columns.

    Those of an array are these `inputs`, of which the last may be `optional`, or else x1, x2, ….
    """
    import pandas as pd

    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.Series) and data.name is not None and len(inputs) != 1:
        data = data.to_frame()
    if has_names(data):
        frame = pd.DataFrame(data).copy(deep=False)
        frame.columns = [str(name).strip() for name in frame.columns]
        return frame
    if np.ndim(data) > 2:
        raise ValueError(f"the data must be rows by columns, but has {np.ndim(data)} dimensions")
    frame = pd.DataFrame(np.atleast_1d(data) if np.ndim(data) == 0 else data).copy(deep=False)
    numbered = [f"x{j + 1}" for j in range(frame.shape[1])]
    if not inputs:
        frame.columns = numbered
    elif len(inputs) - optional <= len(numbered) <= len(inputs):
        frame.columns = list(inputs[: len(numbered)])
    else:
        raise ValueError(f"expected columns for {', '.join(inputs)}, but found {len(numbered)}")
    return frame


def add_column(frame: pd.DataFrame, name: str, values: Any) -> str:
    """Adds it by position, unless it is one of the frame's own, and returns its name."""
    import pandas as pd

    column = pd.DataFrame(values)
    if column.shape != (len(frame), 1):
        raise ValueError(
            f"{name} must have one value for each of {len(frame)} rows, "
            f"but has the shape {np.shape(values)}"
        )
    if hasattr(values, "iloc") and not values.index.equals(frame.index):
        if frame.index.is_unique and values.index.isin(frame.index).all():
            raise ValueError(f"{name} has the data's index in another order; reindex it")
    if isinstance(column.columns[0], str):
        name = column.columns[0].strip()
        if name in frame.columns:
            if frame[name].equals(column.iloc[:, 0]):
                return name
            raise ValueError(f"the data has another column called '{name}'; drop or rename it")
    while name in frame.columns:
        name += "_"
    frame[name] = column.iloc[:, 0].array
    return name


def text_of(value: Any) -> str:
    """A duration counts in days, as dates do, and a period as its start."""
    if isinstance(value, datetime.timedelta):
        return repr(value / datetime.timedelta(days=1))
    value = getattr(value, "start_time", value)
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def numbers(values: Any, packed_dates: bool) -> NDArray[np.float64]:
    """What a fit takes these values for."""
    import pandas as pd

    array = np.asarray(values)
    column = pd.Series(array.ravel())
    kind = pd.api.types.infer_dtype(column)
    if kind == "period":
        column, kind = column.dt.start_time, "date"
    if kind.startswith("date"):
        column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
    if kind.startswith(("date", "timedelta")):
        column = pd.to_timedelta(column) / pd.Timedelta(days=1)
    elif kind == "string":
        column = column.str.strip().str.lower().map(lambda text: TRUTHS.get(text, text))
    result = pd.to_numeric(column).to_numpy(dtype=np.float64, na_value=np.nan).reshape(array.shape)
    if packed_dates:
        texts = pd.Series(result.ravel()).map("{:.10g}".format)
        dates = pd.to_datetime(texts, format="%Y%m%d", errors="coerce")
        if dates.notna().equals(column.notna()):
            return numbers(dates, False).reshape(array.shape)
    return np.asarray(result)


def _field(value: object) -> str:
    text = text_of(value)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,"\r\n]', text) else text


def _cells(column: pd.Series) -> NDArray[np.float64] | list[str]:
    # Whole numbers beyond a double's would merge as the names of groups.
    wide = column.dtype.kind in "iu" and bool((column.abs() > 2**53).any())
    if column.dtype.kind in "fiu" and not wide:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    codes, values = column.factorize()
    return np.array([*map(_field, values), "NA"], dtype=object)[codes].tolist()


def to_csv(frame: pd.DataFrame) -> bytes:
    header = ",".join(map(_field, frame.columns)) + "\n"
    return _core.csv_text(header, [_cells(column) for _, column in frame.items()], len(frame))


def from_csv(text: str, notes: list[str], names: Sequence[str] = ()) -> pd.DataFrame:
    """What a command printed. The columns of those names stay text."""
    import pandas as pd

    frame = pd.read_csv(
        io.StringIO(text),
        keep_default_na=False,
        na_values=[""],
        dtype=dict.fromkeys(names, str),
    )
    frame.attrs["notes"] = notes
    return frame
