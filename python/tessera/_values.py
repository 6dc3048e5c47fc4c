"""Checks Python's values on their way into C, where ctypes would wrap or cut them in silence."""

import math
import numbers
import operator
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import InputError

PathLike = str | os.PathLike[str]
LARGEST_INT = 2**31 - 1
LARGEST_UINT = 2**32 - 1
LARGEST_FLOAT = float(np.finfo(np.float32).max)
LEAST_FLOAT = float(np.finfo(np.float32).tiny)


def refusal(keyword: str, needed: str, value: object) -> InputError:
    error = InputError(f"{keyword} must be {needed}, not {value}")
    error.keyword = keyword
    return error


def wrong_type(keyword: str, needed: str, value: object) -> TypeError:
    return TypeError(f"{keyword} must be {needed}, not {type(value).__name__}")


def flag(keyword: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong_type(keyword, "True or False", value)
    return bool(value)


def whole(keyword: str, value: Any, low: int = 1, high: int = LARGEST_INT) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise wrong_type(keyword, "a whole number", value)
    number = operator.index(value)
    if not low <= number <= high:
        raise refusal(keyword, f"from {low} to {high}", number)
    return number


def real(keyword: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(keyword, "a number", value)
    if not math.fabs(value) <= LARGEST_FLOAT:
        raise refusal(keyword, "finite", value)
    return float(value)


def positive(keyword: str, value: Any) -> float:
    """For fields in which C takes 0 as the default."""
    if real(keyword, value) < LEAST_FLOAT:
        raise refusal(keyword, "above 0", value)
    return float(value)


def choice(keyword: str, value: object, names: Sequence[str]) -> int:
    """Returns its index."""
    if not isinstance(value, str) or value not in names:
        raise refusal(keyword, f"one of {', '.join(map(repr, names))}", repr(value))
    return names.index(value)


def text(keyword: str, value: object) -> bytes:
    """Takes a string or a path."""
    if not isinstance(value, str | os.PathLike):
        raise wrong_type(keyword, "a string or a path", value)
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise refusal(keyword, "free of NUL characters", repr(value))
    return encoded


def name_or_index(keyword: str, value: object) -> bytes:
    return text(keyword, value) if isinstance(value, str) else b"%d" % whole(keyword, value, 0)


def shaped(keyword: str, value: Any, kinds: str, *shapes: tuple[int | str, ...]) -> NDArray[Any]:
    """An array of one of numpy's `kinds`. In a shape, a string stands for any length."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise refusal(keyword, "an array", "a ragged list") from error
    if array.dtype.kind not in kinds:
        needed = "floats" if kinds == "f" else "numbers" if "f" in kinds else "whole numbers"
        raise TypeError(f"{keyword} must hold {needed}, not {array.dtype}")
    for shape in shapes:
        if len(shape) == array.ndim and all(
            isinstance(wanted, str) or wanted == length
            for wanted, length in zip(shape, array.shape, strict=True)
        ):
            return array
    needed = " or ".join(f"({', '.join(map(str, shape))})" for shape in shapes)
    raise refusal(keyword, f"of shape {needed}", array.shape)


def floats(keyword: str, value: Any, *shapes: tuple[int | str, ...]) -> NDArray[np.float32]:
    """The library refuses what is not finite, so an overflow here needs no warning."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(shaped(keyword, value, "fiu", *shapes), np.float32)


def wholes(keyword: str, value: Any, count: int, low: int, high: int = LARGEST_INT) -> list[int]:
    return [whole(keyword, item, low, high) for item in shaped(keyword, value, "iu", (count,))]


def color(keyword: str, value: Any) -> tuple[float, ...]:
    """One number is a grey."""
    return tuple(np.broadcast_to(floats(keyword, value, (), (3,)), 3).tolist())


def affine_rows(keyword: str, value: Any, *leading: str) -> NDArray[np.float32]:
    """The top three rows of 3x4 or 4x4 matrices."""
    matrices = floats(keyword, value, (*leading, 3, 4), (*leading, 4, 4))
    if not np.allclose(matrices[..., 3:, :], (0, 0, 0, 1), atol=1e-5):
        raise refusal(
            keyword, "affine, with a last row of (0, 0, 0, 1)", "transposed or projective"
        )
    return np.ascontiguousarray(matrices[..., :3, :])


def image_array(keyword: str, value: Any) -> NDArray[Any]:
    """Height x width x channels, of uint8 or float32."""
    sides = ("height", "width")
    array = shaped(keyword, value, "fiu", sides, (*sides, 1), (*sides, 3), (*sides, 4))
    if array.dtype.kind != "f" and array.dtype != np.uint8:
        raise TypeError(f"{keyword} must hold floats or uint8, not {array.dtype}")
    if array.size == 0 or max(array.shape) > LARGEST_INT:
        raise refusal(keyword, "the size of an image", array.shape)
    with np.errstate(over="ignore"):
        kind = np.float32 if array.dtype.kind == "f" else np.uint8
        return np.ascontiguousarray(np.atleast_3d(array), kind)


def image_desc(array: NDArray[Any]) -> _c.ImageDesc:
    """Borrows a result of `image_array`."""
    height, width, channels = array.shape
    kind = _c.PIXEL_TYPES.index("uint8" if array.dtype == np.uint8 else "float")
    return _c.ImageDesc(
        width=width, height=height, channels=channels, type=kind, pixels=array.ctypes.data
    )
