"""How an image differs from a reference."""

import ctypes
import os
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _runtime, _values
from ._errors import decode
from ._frame import Frame
from ._values import PathLike

Picture = Frame | PathLike | ArrayLike
LINEAR_SUFFIXES = (b".exr", b".pfm", b".hdr", b".npy")


@dataclass(frozen=True, eq=False)
class Comparison:
    """True if the images match. Its figures are 0 if their sizes differ."""

    passed: bool
    cause: str | None
    """Why it did not pass."""
    mean_flip: float
    """NVIDIA's FLIP error, from 0 to 1."""
    max_flip: float
    region_flip: float
    """The mean over the worst 8x8 pixels."""
    region: tuple[int, ...]
    """Their x, y, width and height."""
    relative_mse: float
    rmse: float
    psnr: float
    largest_difference: float
    largest_alpha_difference: float
    unequal_pixels: int
    errors: NDArray[np.float32] | None = field(repr=False)
    """The error of each pixel, height x width; None if the sizes differ."""

    def __bool__(self) -> bool:
        return self.passed


def is_displayed(picture: Picture) -> bool:
    if isinstance(picture, str | os.PathLike):
        return not os.fsencode(picture).lower().endswith(LINEAR_SUFFIXES)
    return not isinstance(picture, Frame) and np.asarray(picture).dtype == np.uint8


def comparison_from(info: _c.ComparisonInfo) -> Comparison:
    shape = info.height, info.width
    return Comparison(
        passed=info.passed,
        cause=decode(info.cause) or None,
        mean_flip=info.mean_flip,
        max_flip=info.max_flip,
        region_flip=info.region_flip,
        region=tuple(info.region),
        relative_mse=info.relative_mse,
        rmse=info.rmse,
        psnr=info.psnr,
        largest_difference=info.largest_difference,
        largest_alpha_difference=info.largest_alpha_difference,
        unequal_pixels=info.unequal_pixels,
        errors=np.ctypeslib.as_array(info.errors, shape).copy() if info.errors else None,
    )


def compare(
    image: Picture,
    reference: Picture,
    *,
    exact: bool = False,
    max_flip: float | None = None,
    max_region: float | None = None,
    max_alpha: float = 0,
    range: Literal["auto", "low", "high"] = "auto",
    layer: str | None = None,
    heatmap: PathLike | None = None,
) -> Comparison:
    """Compares two frames, files or arrays, as `tessera compare` does. `assert` the result.

    Floats are linear and premultiplied, and uint8 is sRGB. Beside a PNG, a JPEG or bytes, a frame
    is taken as it is displayed.

    Args:
        exact: Only equal bits pass.
        max_flip: The mean FLIP error that passes. Default: 0.05.
        max_region: The same for the worst 8x8 pixels. Default: 0.1.
        max_alpha: The difference in alpha that passes.
        range: "low" clamps colour to what a screen shows. "auto" does unless both hold floats.
        layer: Of EXR files.
        heatmap: A picture to write, of where they differ.
    """
    desc = _c.CompareDesc(
        exact=_values.flag("exact", exact),
        has_max_flip=max_flip is not None,
        has_max_region=max_region is not None,
        max_flip=_values.real("max_flip", max_flip or 0),
        max_region=_values.real("max_region", max_region or 0),
        max_alpha=_values.real("max_alpha", max_alpha),
        range=_values.choice("range", range, _c.RANGES),
        layer=None if layer is None else _values.text("layer", layer),
        heat_map_path=None if heatmap is None else _values.text("heatmap", heatmap),
    )
    borrowed = []
    for side, picture, other in ("image", image, reference), ("reference", reference, image):
        if isinstance(picture, str | os.PathLike):
            setattr(desc, f"{side}_path", _values.text(side, picture))
            continue
        if isinstance(picture, Frame):
            picture = picture.display() if is_displayed(other) else picture.color
        borrowed.append(_values.image_array(side, picture))
        setattr(desc, side, ctypes.pointer(_values.image_desc(borrowed[-1])))

    def measure(_kept_until_it_ends: object) -> Comparison:
        handle = _runtime.create("compare", "comparison", _runtime.context_for("cpu"), desc)
        return comparison_from(_c.library.tessera_comparison_info(handle).contents)

    return _runtime.interruptibly(partial(measure, borrowed))
