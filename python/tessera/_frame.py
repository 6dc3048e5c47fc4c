"""A finished picture, with its layers and its camera."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c, _values
from ._errors import call, decode
from ._options import Layer
from ._runtime import Handle
from ._tensor import Tensor, borrow
from ._values import PathLike

Names = tuple[tuple[str, ...], tuple[str, ...]]
"""Of the objects, and of the materials."""


class Frame:
    """One picture. Its numpy arrays are the caller's own, and outlive it.

    A frame holds buffers on the device. To collect many pictures, keep their arrays and let the
    frames go. `torch.from_dlpack(frame)` takes its colour with no copy.
    """

    path: Path | None
    """The scene's file."""
    view: int
    """Which of the scene's views it is, from 0."""
    time_index: int
    """Which of the times it is, from 0."""
    time: float
    """In seconds."""
    pose: NDArray[np.float64]
    """4x4, camera to world. The camera looks along -z with y up; the world has z up."""
    intrinsics: NDArray[np.float64] | None
    """The 3x3 camera matrix of this picture, in pixels, or None unless it is a perspective."""

    def __init__(
        self,
        handle: Handle,
        view: Handle,
        path: Path | None,
        indices: tuple[int, int],
        with_guides: bool,
        names: Callable[[], Names],
    ) -> None:
        self._handle, self._with_guides, self._names = handle, with_guides, names
        self._info = _c.library.tessera_frame_info(handle).contents
        self._layers: dict[str, NDArray[Any]] = {}
        info = _c.library.tessera_view_info(view).contents
        self.path, (self.view, self.time_index), self.time = path, indices, info.time
        self.pose = np.frombuffer(info.pose, np.float64).reshape(4, 4).copy()
        x, y = info.centre_x - self._info.crop[0], info.centre_y - self._info.crop[1]
        matrix = (info.focal_x, 0, x), (0, info.focal_y, y), (0, 0, 1)
        self.intrinsics = np.array(matrix) if info.focal_x else None

    def __repr__(self) -> str:
        return f"<tessera.Frame of {self.width}x{self.height} at {self.spp} spp>"

    def __reduce__(self) -> Any:
        return self._handle.__reduce__()

    @property
    def width(self) -> int:
        """In pixels, after any crop."""
        return int(self._info.crop[2])

    @property
    def height(self) -> int:
        """In pixels, after any crop."""
        return int(self._info.crop[3])

    @property
    def spp(self) -> int:
        """The samples in each pixel, or their mean if adaptive. `time_limit=` can cut it short."""
        return int(self._info.spp)

    @property
    def noise(self) -> float | None:
        """The estimated relative error of an adaptive frame."""
        return float(self._info.noise) if self._info.noise >= 0 else None

    @property
    def guided(self) -> bool:
        """Whether path guiding came into use."""
        return bool(self._info.is_guided)

    @property
    def exposure(self) -> float:
        """In stops, as given or chosen. It applies to 8-bit pictures alone."""
        return float(self._info.exposure)

    @property
    def seconds(self) -> float:
        """From its first launch until it was done. Frames in flight overlap."""
        return float(self._info.frame_seconds)

    @property
    def device(self) -> str:
        """Where it was rendered: "cpu" or "cuda:N"."""
        return self.tensor().device

    @property
    def is_blank(self) -> bool:
        """No camera ray met the scene."""
        return bool(self._info.is_blank)

    @property
    def object_names(self) -> tuple[str, ...]:
        """Item i names the number i + 1 of the object layer."""
        return self._names()[0]

    @property
    def material_names(self) -> tuple[str, ...]:
        """Item i names the number i + 1 of the material layer."""
        return self._names()[1]

    def _pixels(self, function: str, name: Layer) -> _c.Pixels:
        pixels = _c.Pixels()
        call(function, self._handle, _values.choice("layer", name, _c.LAYERS), pixels)
        return pixels

    def layer(self, name: Layer) -> NDArray[Any]:
        """The colour, or a layer that `layers=` asked for. Ids are int32, and the rest float32."""
        if name not in self._layers:
            lent = borrow(self._handle, self._pixels("frame_pixels", name))
            kind = np.int32 if name in ("object", "material") else np.float32
            self._layers[name] = lent.astype(kind)
        return self._layers[name]

    @property
    def color(self) -> NDArray[np.float32]:
        """Linear, height x width x 3; with a transparent background, premultiplied RGBA."""
        return self.layer("color")

    @property
    def depth(self) -> NDArray[np.float32]:
        """Height x width, along the camera's axis. 0 where nothing is hit, as in every layer."""
        return self.layer("depth")

    @property
    def normal(self) -> NDArray[np.float32]:
        """Height x width x 3, in the world of `pose`, turned towards the camera."""
        return self.layer("normal")

    @property
    def albedo(self) -> NDArray[np.float32]:
        """Height x width x 3."""
        return self.layer("albedo")

    @property
    def object(self) -> NDArray[np.int32]:
        """Height x width, counted from 1."""
        return self.layer("object")

    @property
    def material(self) -> NDArray[np.int32]:
        """Height x width, counted from 1."""
        return self.layer("material")

    def tensor(self, name: Layer = "color") -> Tensor:
        """A layer where it was rendered, for `torch.from_dlpack`."""
        return Tensor(self._handle, self._pixels("frame_device_pixels", name))

    def __dlpack__(self, **options: Any) -> Any:
        return self.tensor().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.tensor().__dlpack_device__()

    def display(self) -> NDArray[np.uint8]:
        """As a PNG would hold it: height x width x 4, sRGB, exposed, with straight alpha."""
        rgba = np.empty((self.height, self.width, 4), np.uint8)
        call("frame_display", self._handle, rgba.ctypes.data, rgba.size)
        return rgba

    def save(self, path: PathLike, layer: Layer = "color", *, quality: int | None = None) -> None:
        """Writes a layer as .png, .jpg, .exr, .pfm or .npy: whole, or not at all.

        It makes missing folders, and may be called from other threads while frames are rendered.
        """
        name = _values.text("path", path)
        desc = _c.SaveDesc(
            layer=_values.choice("layer", layer, _c.LAYERS),
            with_guides=self._with_guides and layer == "color" and name.lower().endswith(b".exr"),
            quality=0 if quality is None else _values.whole("quality", quality, 1, 100),
        )
        call("frame_save", self._handle, name, desc, path=decode(name))

    def _repr_png_(self) -> bytes:
        """Notebooks show this."""
        with tempfile.TemporaryDirectory(prefix="tessera-") as folder:
            path = Path(folder, "frame.png")
            self.save(path)
            return path.read_bytes()
