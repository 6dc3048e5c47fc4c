"""Scenes and environments. Neither is tied to a device."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _runtime, _values
from ._errors import blaming, call, decode
from ._runtime import Handle
from ._values import PathLike

NEARLY_BLACK = 1e-12


@dataclass(frozen=True)
class SceneInfo:
    """What a scene holds. A camera or an animation with no name has ""."""

    meshes: int
    instances: int
    materials: int
    images: int
    cameras: tuple[str, ...]
    animations: tuple[tuple[str, float], ...]
    """Each one's name, and its length in seconds."""
    variants: tuple[str, ...]
    files: tuple[str, ...]
    """Every file that was read."""
    warnings: tuple[str, ...]


class Scene:
    """A scene from `load`, or an empty one to build from arrays: right-handed, with y up.

    It can be added to until it is first rendered. Each `add_` method copies its arrays, and
    returns an id, counted from 1, by which later ones refer to what it added.
    """

    path: Path | None
    """The file that it came from."""

    def __init__(self) -> None:
        context = _runtime.context_for("cpu")
        self._adopt(context, _runtime.create("scene_create", "scene", context))

    def _adopt(self, context: Handle, handle: Handle) -> None:
        self.path = None
        self._handle = handle
        self._handles = {context: handle}
        self._lock = threading.RLock()
        self._reload: Callable[[], Scene] | None = None
        self._last_world: tuple[object, Handle] | None = None

    def _in(self, context: Handle) -> Handle:
        if context not in self._handles:
            self._handles[context] = _runtime.create("scene_share", "scene", self._handle, context)
        return self._handles[context]

    def _world(self, context: Handle, desc: _c.WorldDesc) -> Handle:
        """The last one is kept, so that another camera or light rebuilds no geometry."""
        key = context, *(getattr(desc, field[0]) for field in desc._fields_)
        with self._lock:
            if self._last_world is None or self._last_world[0] != key:
                self._last_world = None
                world = _runtime.create("world_create", "world", self._in(context), desc)
                self._last_world = key, world
            return self._last_world[1]

    def _sequence(self, context: Handle, desc: _c.SequenceDesc) -> Handle:
        with self._lock:
            return _runtime.create("sequence_create", "sequence", self._in(context), desc)

    def _add(self, kind: str, desc: _c.Descriptor) -> int:
        with self._lock:
            added = int(call(f"scene_add_{kind}", self._handle, desc))
            self._reload = None
            return added

    def __reduce__(self) -> tuple[Callable[[], "Scene"], tuple[()]]:
        if self._reload is None:
            raise TypeError("a scene with arrays cannot be pickled: build it in the worker")
        return self._reload, ()

    def __repr__(self) -> str:
        return f"<tessera.Scene from {self.path or 'arrays'}>"

    @property
    def info(self) -> SceneInfo:
        """Its counts, and the names that `camera=`, `animation=` and `variant=` take."""
        with self._lock:
            info = _c.library.tessera_scene_info(self._handle).contents
            animations = [item.contents for item in info.animations[: info.animation_count]]
            warnings = [item.contents for item in info.warnings[: info.warning_count]]
            return SceneInfo(
                meshes=info.meshes,
                instances=info.instances,
                materials=info.materials,
                images=info.images,
                cameras=tuple(decode(c.contents.name) for c in info.cameras[: info.camera_count]),
                animations=tuple((decode(item.name), item.seconds) for item in animations),
                variants=tuple(map(decode, info.variants[: info.variant_count])),
                files=tuple(map(decode, info.files[: info.file_count])),
                warnings=tuple(f"{decode(item.place)}: {decode(item.text)}" for item in warnings),
            )

    def add_image(self, pixels: ArrayLike) -> int:
        """Adds a texture of height x width, with 1, 3 or 4 channels, and its top row first.

        Floats are linear. uint8 is sRGB where a material reads a colour from it.
        """
        array = _values.image_array("pixels", pixels)
        with blaming("pixels"):
            return self._add("image", _values.image_desc(array))

    def add_material(
        self,
        base_color: ArrayLike | None = None,
        *,
        metallic: float | None = None,
        roughness: float | None = None,
        transmission: float = 0,
        ior: float = 1.5,
        emission: ArrayLike | None = None,
        transparency: float = 0,
        thin_walled: bool = False,
        base_color_image: int | None = None,
        metallic_roughness_image: int | None = None,
        normal_image: int | None = None,
        emission_image: int | None = None,
        name: str | None = None,
    ) -> int:
        """Adds glTF's metallic-roughness material. Colours are linear; one number is a grey.

        Each image multiplies its factor, which then defaults to 1. Without images the default is a
        light grey plastic of roughness 0.5, or with `transmission` clear, smooth glass. The alpha
        of `base_color_image` cuts the surface out. Emission leaves from the outside.
        """
        is_glass = _values.real("transmission", transmission) > 0
        if base_color is None:
            base_color = 1 if base_color_image or is_glass else 0.8
        if emission is None:
            emission = 1 if emission_image else 0
        if metallic is None:
            metallic = 1 if metallic_roughness_image else 0
        if roughness is None:
            roughness = 1 if metallic_roughness_image else 0 if is_glass else 0.5
        desc = _c.MaterialDesc(
            name=optional_name(name),
            base_color=_values.color("base_color", base_color),
            metallic=_values.real("metallic", metallic),
            roughness=_values.real("roughness", roughness),
            transmission=transmission,
            ior=_values.positive("ior", ior),
            emission=_values.color("emission", emission),
            transparency=_values.real("transparency", transparency),
            thin_walled=_values.flag("thin_walled", thin_walled),
            base_color_image=optional_id("base_color_image", base_color_image),
            metallic_roughness_image=optional_id(
                "metallic_roughness_image", metallic_roughness_image
            ),
            normal_image=optional_id("normal_image", normal_image),
            emission_image=optional_id("emission_image", emission_image),
        )
        # Beside an image, the library takes a factor of 0 as its default, which is 1.
        if not any(desc.emission):
            desc.emission_image = 0
        if not desc.metallic and not desc.roughness:
            desc.metallic_roughness_image = 0
        if desc.base_color_image and not any(desc.base_color):
            desc.base_color[:] = [NEARLY_BLACK] * 3  # The image stays, for its alpha.
        return self._add("material", desc)

    def add_mesh(
        self,
        positions: ArrayLike,
        indices: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: int | None = None,
    ) -> int:
        """Adds triangles, which are drawn only where `add_instance` puts them.

        Args:
            positions: n x 3.
            indices: m x 3, counter-clockwise from outside.
            normals: n x 3. Without them the faces are flat.
            uvs: n x 2, from the top left of an image.
            colors: n x 3, linear, from 0 to 1. They multiply the material's colour.
            material: Default: matte grey.
        """
        points = _values.floats("positions", positions, ("n", 3))
        corners = _values.shaped("indices", indices, "iu", ("m", 3))
        for extreme in (corners.min(), corners.max()) if corners.size else ():
            _values.whole("indices", extreme, 0, len(points) - 1)
        arrays: dict[str, NDArray[Any]] = {
            "positions": points,
            "indices": np.ascontiguousarray(corners, np.uint32),
        }
        for name, value, width in ("normals", normals, 3), ("uvs", uvs, 2), ("colors", colors, 3):
            if value is not None:
                arrays[name] = _values.floats(name, value, (len(points), width))
        desc = _c.MeshDesc(
            vertex_count=len(points),
            triangle_count=len(corners),
            material=optional_id("material", material),
            **{name: array.ctypes.data for name, array in arrays.items()},
        )
        return self._add("mesh", desc)

    def add_instance(
        self, mesh: int, transform: ArrayLike | None = None, *, name: str | None = None
    ) -> int:
        """Draws a mesh under a 3x4 or 4x4 matrix. `transforms=` lists instances in this order."""
        rows = _values.affine_rows("transform", np.eye(4) if transform is None else transform)
        desc = _c.InstanceDesc(
            name=optional_name(name), mesh=_values.whole("mesh", mesh), transform=rows.ctypes.data
        )
        return self._add("instance", desc)

    def add_light(
        self,
        kind: Literal["point", "spot", "distant"],
        strength: ArrayLike,
        *,
        position: ArrayLike = (0, 0, 0),
        direction: ArrayLike = (0, -1, 0),
        inner_angle: float = 0,
        outer_angle: float = 45,
    ) -> None:
        """Adds a light of that intensity, or for a distant one irradiance.

        `direction` is the way that the light travels. A spot's angles are in degrees from its axis.
        """
        desc = _c.LightDesc(
            kind=_values.choice("kind", kind, _c.LIGHT_KINDS),
            strength=_values.color("strength", strength),
            position=tuple(_values.floats("position", position, (3,))),
            direction=tuple(_values.floats("direction", direction, (3,))),
            inner_angle=_values.real("inner_angle", inner_angle),
            outer_angle=_values.positive("outer_angle", outer_angle),
        )
        self._add("light", desc)


def optional_id(keyword: str, value: int | None) -> int:
    return 0 if value is None else _values.whole(keyword, value)


def optional_name(name: str | None) -> bytes | None:
    return None if name is None else _values.text("name", name)


def load_in(
    context: Handle,
    path: PathLike,
    strict: bool = False,
    confine: bool | PathLike = False,
    variant: str | int | None = None,
    for_checkpoints: bool = False,
    checkpoint: bytes | None = None,
) -> Scene:
    encoded = _values.text("path", path)
    folder = Path(decode(encoded)).parent if confine is True else confine
    desc = _c.LoadDesc(
        strict=_values.flag("strict", strict),
        for_checkpoints=_values.flag("for_checkpoints", for_checkpoints),
        confine_to=None if folder is False else _values.text("confine", folder),
        variant=None if variant is None else _values.name_or_index("variant", variant),
        checkpoint=checkpoint,
    )
    handle = _runtime.create("scene_load", "scene", context, encoded, desc, path=decode(encoded))
    scene = Scene.__new__(Scene)
    scene._adopt(context, handle)
    scene.path = Path(decode(encoded))
    scene._reload = partial(
        load,
        scene.path.absolute(),
        strict=strict,
        confine=False if isinstance(folder, bool) else Path(folder).absolute(),
        variant=variant,
        for_checkpoints=for_checkpoints,
    )
    return scene


def load(
    path: PathLike,
    *,
    strict: bool = False,
    confine: bool | PathLike = False,
    variant: str | int | None = None,
    for_checkpoints: bool = False,
) -> Scene:
    """Reads a pbrt, glTF or model file. It touches no GPU, and pickles as its path.

    Args:
        strict: Raise, rather than warn, where something would be ignored or replaced.
        confine: Read no file outside this folder; with True, outside the scene's own.
        variant: A glTF material variant, by name or index.
        for_checkpoints: Take the digest of every file, which `checkpoint=` needs.

    Raises:
        InputError: With the `file` and `line` at fault.
    """
    context = _runtime.context_for("cpu")
    return _runtime.interruptibly(
        partial(load_in, context, path, strict, confine, variant, for_checkpoints)
    )


class Environment:
    """A 2:1 lat-long or square equal-area map, from a file or from linear floats, for `env=`.

    It is prepared when it is first used on a device, and then kept for any number of renders.
    """

    def __init__(self, source: PathLike | ArrayLike) -> None:
        self._source: str | NDArray[np.float32]
        if isinstance(source, str | os.PathLike):
            self._source = decode(_values.text("env", source))
        else:
            self._source = _values.image_array("env", source).copy()
        self._handles: dict[Handle, Handle] = {}

    def __reduce__(self) -> tuple[type["Environment"], tuple[object]]:
        return Environment, (self._source,)

    def _in(self, context: Handle) -> Handle:
        if context not in self._handles:
            if isinstance(self._source, str):
                path = self._source
                address = call("environment_load", context, os.fsencode(path), path=path)
            else:
                with blaming("env"):
                    address = call("environment_create", context, _values.image_desc(self._source))
            self._handles.setdefault(context, Handle("environment", address))
        return self._handles[context]
