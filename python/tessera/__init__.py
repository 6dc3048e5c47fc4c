"""A path tracer that renders glTF, OBJ and pbrt scenes to numpy arrays and GPU tensors.

    import tessera
    frame = tessera.render(tessera.load("model.glb"), resolution=(512, 512), spp=64)
    frame.color  # float32, linear, height x width x 3

Keywords are the command line's options. docs/python.md is the guide.
"""

from ._c import library as _library
from ._compare import Comparison, compare
from ._errors import InputError, OutOfMemoryError, ResourceError, TesseraError, TesseraWarning
from ._frame import Frame
from ._options import Layer, RenderOptions, ViewsOptions
from ._render import Views, render, render_batch, render_views
from ._runtime import Device, devices
from ._scene import Environment, Scene, SceneInfo, load
from ._tensor import Tensor

__all__ = [
    "Comparison",
    "Device",
    "Environment",
    "Frame",
    "InputError",
    "Layer",
    "OutOfMemoryError",
    "RenderOptions",
    "ResourceError",
    "Scene",
    "SceneInfo",
    "Tensor",
    "TesseraError",
    "TesseraWarning",
    "Views",
    "ViewsOptions",
    "compare",
    "devices",
    "load",
    "render",
    "render_batch",
    "render_views",
]
__version__: str = _library.tessera_version().decode()
