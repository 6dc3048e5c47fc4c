"""The keywords of a render, and the descriptors that they become."""

import ctypes
import difflib
import json
import os
import re
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _runtime, _values
from ._scene import Environment, Scene, load_in
from ._values import PathLike, choice, flag, name_or_index, positive, real, refusal, whole

Layer = Literal[
    "color",
    "depth",
    "normal",
    "albedo",
    "object",
    "material",
    "raw",
    "guide_albedo",
    "guide_normal",
    "guide_distance",
    "variance",
    "samples",
    "error",
    "position",
    "uv",
]


class SharedOptions(TypedDict, total=False):
    strict: bool
    confine: bool | PathLike
    variant: str | int | None

    resolution: int | tuple[int, int] | str | None
    spp: int | None
    max_depth: int | None
    adaptive: bool
    noise: float | None
    seed: int | None
    guide: Literal["auto", "on", "off"] | None
    sampler: Literal["sobol", "independent"] | None
    crop: tuple[int, int, int, int] | None
    clamp: float | None
    denoise: bool | Literal["fft", "off"]
    layers: Iterable[Layer] | str | None
    aov: bool
    transparent: bool
    see_through: bool
    background: str | tuple[int, int, int] | None
    exposure: float | Literal["auto"] | None
    tonemap: Literal["clamp", "aces", "neutral"] | None

    camera: str | int | None
    look_at: ArrayLike | None
    fov: float | None
    up: Literal["auto", "y", "z"] | None
    normalize: bool
    env: Environment | PathLike | ArrayLike | None
    env_rotate: float | None
    env_scale: float | None
    sky: float | None
    no_lights: bool
    ground: bool
    shadow: bool
    animation: str | int | None

    device: str | None
    device_only: bool
    threads: int | None
    tile: int | tuple[int, int] | str | None
    streams: int | None
    block: int | None
    launch: Literal["single", "threads", "device"] | None
    overlap: bool | Literal["on", "off"]
    filter_priority: Literal["same", "high"] | None
    time_limit: float | None


class RenderOptions(SharedOptions, total=False):
    """The keywords of `render`: the command line's options, with _ for -. None is the default."""

    time: float | None
    transforms: ArrayLike | None
    checkpoint: PathLike | None
    checkpoint_interval: float | None


class ViewsOptions(SharedOptions, total=False):
    """The keywords of `render_views` and `render_batch`."""

    distance: float | None
    time: float | tuple[float, float, float] | str | None


def switch(keyword: str, value: Any, on: str) -> bool:
    if isinstance(value, str):
        return bool(choice(keyword, value, ("off", on)))
    return flag(keyword, value)


def size(keyword: str, value: Any) -> list[int]:
    """Takes N, (width, height) or "WxH"."""
    if isinstance(value, str):
        sides = re.fullmatch(r"(\d{1,9})(?:[xX](\d{1,9}))?", value)
        if not sides:
            raise refusal(keyword, "N, (width, height) or 'WxH'", repr(value))
        value = int(sides[1]), int(sides[2] or sides[1])
    return _values.wholes(keyword, (value, value) if np.isscalar(value) else value, 2, 1)


def numbers_in(keyword: str, words: Sequence[str]) -> list[float]:
    try:
        return [real(keyword, float(word)) for word in words]
    except ValueError:
        raise refusal(keyword, "made of numbers", ":".join(words)) from None


def background_bytes(value: Any) -> Sequence[int]:
    if not isinstance(value, str):
        return _values.wholes("background", value, 3, 0, 255)
    code = {"white": "#ffffff", "black": "#000000"}.get(value.lower(), value)
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", code):
        raise refusal("background", "'white', 'black', '#rrggbb' or three bytes", repr(value))
    return bytes.fromhex(code[1:])


unsigned = partial(whole, low=0, high=_values.LARGEST_UINT)

# The keywords that set one field: its descriptor, its name there, and the check.
FIELDS: dict[str, tuple[str, str, Callable[[str, Any], object]]] = {
    "spp": ("frame", "spp", whole),
    "adaptive": ("frame", "adaptive", flag),
    "noise": ("frame", "noise", positive),
    "max_depth": ("frame", "max_depth", unsigned),
    "seed": ("frame", "seed", unsigned),
    "guide": ("frame", "guiding", partial(choice, names=_c.GUIDINGS)),
    "sampler": ("frame", "sampler", partial(choice, names=_c.SAMPLERS)),
    "clamp": ("frame", "clamp", positive),
    "transparent": ("frame", "transparent", flag),
    "see_through": ("frame", "see_through", flag),
    "tonemap": ("frame", "tone_map", partial(choice, names=_c.TONE_MAPS)),
    "device_only": ("frame", "device_only", flag),
    "time_limit": ("frame", "time_limit", positive),
    "checkpoint": ("frame", "checkpoint", _values.text),
    "checkpoint_interval": ("frame", "checkpoint_interval", real),
    "camera": ("view", "camera", name_or_index),
    "fov": ("view", "fov", positive),
    "env_rotate": ("view", "environment_rotation", real),
    "env_scale": ("view", "environment_scale", positive),
    "sky": ("view", "sky", real),
    "up": ("world", "up", partial(choice, names=_c.UP_AXES)),
    "no_lights": ("world", "no_lights", flag),
    "animation": ("world", "animation", name_or_index),
    "distance": ("sequence", "distance", positive),
    "normalize": ("sequence", "normalize", flag),
    "threads": ("schedule", "threads", whole),
    "streams": ("schedule", "streams", whole),
    "block": ("schedule", "block", whole),
    "launch": ("schedule", "launch", partial(choice, names=_c.LAUNCH_MODES)),
    "filter_priority": (
        "schedule",
        "high_filter_priority",
        partial(choice, names=("same", "high")),
    ),
}
LOAD_KEYWORDS = ("strict", "confine", "variant")


def check_keywords(options: Mapping[str, object], known: Iterable[str]) -> None:
    for keyword in options.keys() - set(known):
        if keyword in ("views", "distance"):
            raise TypeError(f"{keyword}= is for render_views and render_batch")
        near = difflib.get_close_matches(keyword, known, 1)
        hint = f": did you mean {near[0]}=?" if near else ""
        raise TypeError(f"there is no keyword {keyword}= here{hint}")


class Request:
    """Checked options, as descriptors, with the arrays that those point into."""

    def __init__(self, options: Mapping[str, Any], known: Iterable[str], views: Any = None) -> None:
        check_keywords(options, known)
        given = {keyword: value for keyword, value in options.items() if value is not None}
        self.world, self.view, self.schedule = _c.WorldDesc(), _c.ViewDesc(), _c.Schedule()
        self.sequence = _c.SequenceDesc(
            world=ctypes.pointer(self.world), view=ctypes.pointer(self.view)
        )
        self.frame = _c.FrameDesc(schedule=ctypes.pointer(self.schedule))
        self.arrays: list[NDArray[Any]] = []
        self.poses_file: str | None = None  # That stands for an array of poses.
        self.loading = {keyword: given[keyword] for keyword in LOAD_KEYWORDS if keyword in given}
        self.rendering = {keyword: given[keyword] for keyword in given.keys() - self.loading.keys()}
        self.views = views

        for keyword in given.keys() & FIELDS.keys():
            descriptor, field, check = FIELDS[keyword]
            setattr(getattr(self, descriptor), field, check(keyword, given[keyword]))
        self.read_picture(given)
        self.read_staging(given)
        self.read_schedule(given)
        self.read_views(views)
        self.read_time(given.get("time"))
        self.context = _runtime.context_for(given.get("device", "auto"), self.schedule.threads)

    def borrow(self, array: NDArray[Any]) -> int:
        self.arrays.append(array)
        return array.ctypes.data

    def read_picture(self, given: Mapping[str, Any]) -> None:
        frame = self.frame
        frame.has_max_depth = "max_depth" in given
        frame.has_checkpoint_interval = "checkpoint_interval" in given
        frame.no_denoise = not switch("denoise", given.get("denoise", True), "fft")
        if "resolution" in given:
            self.view.width, self.view.height = size("resolution", given["resolution"])
        if "crop" in given:
            frame.crop[:] = _values.wholes("crop", given["crop"], 4, 0)
            if 0 in frame.crop[2:]:
                raise refusal("crop", "(x, y, width, height) with an area", given["crop"])
        if "background" in given:
            frame.has_background, frame.background[:] = True, background_bytes(given["background"])
        if isinstance(exposure := given.get("exposure"), str):
            choice("exposure", exposure, ("auto",))
            frame.exposure_mode = _c.EXPOSURE_MODES.index("auto")
        elif exposure is not None:
            frame.exposure_mode = _c.EXPOSURE_MODES.index("fixed")
            frame.exposure = real("exposure", exposure)

        layers = given.get("layers", ())
        names = [name.strip() for name in layers.split(",")] if isinstance(layers, str) else layers
        self.with_guides = flag("aov", given.get("aov", False))
        for name in (*names, *(_c.GUIDE_LAYERS if self.with_guides else ())):
            frame.layers |= 1 << choice("layers", name, _c.LAYERS)

    def read_staging(self, given: Mapping[str, Any]) -> None:
        view = self.view
        floors = [name for name in ("ground", "shadow") if flag(name, given.get(name, False))]
        if len(floors) > 1:
            raise refusal("shadow", "the only floor", "beside ground")
        self.world.floor = _c.FLOORS.index(floors[0] if floors else "none")
        if "look_at" in given:
            numbers = _values.shaped("look_at", given["look_at"], "fiu", (9,), (3, 3))
            view.look_at = self.borrow(np.array(numbers, np.float64, order="C"))
        if "transforms" in given:
            rows = _values.affine_rows("transforms", given["transforms"], "instances")
            view.transforms, view.transform_count = self.borrow(rows), len(rows)
            self.world.movable = True
        view.has_sky = "sky" in given
        env = given.get("env")
        view.studio = isinstance(env, str) and env == "studio"
        self.environment: Environment | None = None
        if env is not None and not view.studio:
            self.environment = env if isinstance(env, Environment) else Environment(env)

    def read_schedule(self, given: Mapping[str, Any]) -> None:
        self.schedule.no_overlap = not switch("overlap", given.get("overlap", True), "on")
        if "tile" in given:
            self.schedule.tile_width, self.schedule.tile_height = size("tile", given["tile"])

    def read_views(self, views: Any) -> None:
        sequence = self.sequence
        sequence.seed = self.frame.seed
        if views is None:
            return
        if not isinstance(views, str | os.PathLike):
            views = self.poses_file = self.write_poses(views)
        words = _values.text("views", views).split(b":")
        kind, *numbers = (word.decode(errors="replace") for word in words)
        if isinstance(views, str) and views == "cameras":
            sequence.views = _c.VIEW_SETS.index("cameras")
        elif isinstance(views, str) and kind in ("orbit", "sphere", "upper"):
            if not 1 <= len(numbers) <= 1 + (kind == "orbit") or not numbers[0].isdecimal():
                raise refusal("views", "'orbit:N[:DEG]', 'sphere:N' or 'upper:N'", repr(views))
            sequence.views = _c.VIEW_SETS.index(kind)
            sequence.view_count = whole("views", int(numbers[0]))
            for elevation in numbers_in("views", numbers[1:]):
                sequence.has_elevation, sequence.elevation = True, elevation
        else:
            sequence.views = _c.VIEW_SETS.index("poses")
            sequence.poses_path = _values.text("views", views)

    def write_poses(self, poses: ArrayLike) -> str:
        """The library takes poses as a file, which lasts as long as the request."""
        matrices = _values.shaped("views", poses, "fiu", ("n", 4, 4), ("n", 3, 4))
        if not np.isfinite(matrices).all():
            raise refusal("views", "finite", "NaN or infinite")
        frames = [{"transform_matrix": matrix} for matrix in matrices.tolist()]
        if not self.view.fov:
            raise TypeError("an array of poses needs fov=")
        descriptor = os.memfd_create("views")
        weakref.finalize(self, os.close, descriptor)
        path = Path(f"/proc/self/fd/{descriptor}")
        path.write_text(json.dumps({"frames": frames}))
        return str(path)

    def read_time(self, time: Any) -> None:
        sequence = self.sequence
        if time is None:
            return
        if isinstance(time, str) and time.startswith("all:"):
            sequence.times = _c.TIME_SETS.index("all")
            sequence.frames_per_second = positive("time", *numbers_in("time", [time[4:]]))
            return
        if isinstance(time, str):
            time = np.squeeze(numbers_in("time", time.split(":")))
        numbers = [real("time", t) for t in _values.shaped("time", time, "fiu", (), (3,)).flat]
        if len(numbers) == 1:
            self.world.has_time, self.world.time = True, numbers[0]
        else:
            sequence.times = _c.TIME_SETS.index("range")
            sequence.time_from, sequence.time_to, sequence.frames_per_second = numbers

    def prepare_environment(self) -> None:
        """It may read a file, so it is apart from the checks, which are quick."""
        if self.environment:
            self.view.environment = self.environment._in(self.context)._as_parameter_

    def scene_from(self, source: Scene | PathLike, confine: bool | PathLike = False) -> Scene:
        """`confine` is the default."""
        if not isinstance(source, Scene):
            loading = {"confine": confine, **self.loading}
            if (checkpoint := self.frame.checkpoint) is not None:
                loading |= {"for_checkpoints": True, "checkpoint": checkpoint}
            return load_in(self.context, source, **loading)
        if self.loading:
            raise TypeError(f"{min(self.loading)}= is for load(), and this scene is loaded already")
        return source
