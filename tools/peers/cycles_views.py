"""Times Blender's Cycles on a dataset job: many glTF models, many views of each, one process.

    python tools/peers/cycles_views.py --hdri env.hdr --out DIR --device CUDA --denoise oidn \\
        --light-tree off MODEL.glb ...

It needs `bpy` from PyPI, and prints one line of JSON. scripts/bench-views times both renderers.
"""

import time

STARTED = time.perf_counter()  # Importing Blender is part of the job.

# ruff: noqa: E402
import argparse
import json
import math
import statistics
from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

FOV_DEGREES = 40
DISTANCE = 2  # From the centre, in lengths of the bounding box's longest side.


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("models", nargs="+", type=Path)
    add("--hdri", type=Path)
    add("--out", type=Path, required=True)
    add("--views", type=int, default=24)
    add("--elevation", type=float, default=25, help="of the orbit, in degrees")
    add("--size", type=int, default=512)
    add("--spp", type=int, default=64)
    add("--max-depth", type=int, default=12)
    add("--seed", type=int, default=0)
    add("--device", choices=("CUDA", "OPTIX", "CPU"), default="CPU")
    add("--adaptive", choices=("on", "off"), default="off")
    add("--denoise", choices=("off", "oidn", "oidn-cpu", "optix"), default="off")
    add("--light-tree", choices=("on", "off"), default="on")
    add("--persistent", choices=("on", "off"), default="on")
    add("--stills", action="store_true", help="one render call a view, not one animation a model")
    add("--unbiased", action="store_true", help="no clamp or glossy blur, and tessera's filter")
    add("--exr", action="store_true", help="linear EXR in place of PNG")
    return parser.parse_args()


def use_device(kind: str) -> str:
    """Enables that kind of GPU alone, and returns its name. Never falls back to the CPU."""
    if kind == "CPU":
        return "CPU"
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = kind
    names = [gpu.name for gpu in preferences.get_devices_for_type(kind) if gpu.type == kind]
    if not names:
        raise SystemExit(f"no {kind} device")
    for device in preferences.devices:
        device.use = device.type == kind
    bpy.context.scene.cycles.device = "GPU"
    return str(names[0])


def configure(options: argparse.Namespace) -> None:
    scene = bpy.context.scene
    render, cycles = scene.render, scene.cycles
    render.resolution_x = render.resolution_y = options.size
    render.resolution_percentage = 100
    render.film_transparent = True
    render.use_persistent_data = options.persistent == "on"
    render.use_compositing = render.use_sequencer = False
    render.dither_intensity = 0
    render.image_settings.file_format = "OPEN_EXR" if options.exr else "PNG"
    render.image_settings.color_mode = "RGBA"
    render.image_settings.color_depth = "32" if options.exr else "8"
    scene.view_settings.view_transform = "Standard"
    cycles.samples, cycles.seed = options.spp, options.seed
    # Cycles counts from 0 for direct light; tessera and pbrt count from 1.
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = options.max_depth - 1
    cycles.transmission_bounces = options.max_depth - 1
    cycles.transparent_max_bounces = options.max_depth
    cycles.use_adaptive_sampling = options.adaptive == "on"
    cycles.use_light_tree = options.light_tree == "on"
    cycles.use_auto_tile = False
    cycles.use_denoising = options.denoise != "off"
    if cycles.use_denoising:
        cycles.denoiser = "OPTIX" if options.denoise == "optix" else "OPENIMAGEDENOISE"
        cycles.denoising_use_gpu = options.denoise != "oidn-cpu"
    if options.unbiased:
        cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
        cycles.pixel_filter_type, cycles.filter_width = "GAUSSIAN", 2


def light_by(hdri: Path) -> None:
    """The map's centre goes to glTF's -z, where tessera puts it."""
    world = bpy.context.scene.world = bpy.data.worlds.new("hdri")
    nodes, links = world.node_tree.nodes, world.node_tree.links
    direction, turn, image = (
        nodes.new("ShaderNode" + kind) for kind in ("TexCoord", "Mapping", "TexEnvironment")
    )
    turn.inputs["Rotation"].default_value[2] = -math.pi / 2
    image.image = bpy.data.images.load(str(hdri.resolve()))
    links.new(direction.outputs["Generated"], turn.inputs["Vector"])
    links.new(turn.outputs[0], image.inputs[0])
    links.new(image.outputs["Color"], nodes["Background"].inputs["Color"])


def start(options: argparse.Namespace) -> str:
    """Returns the device's name."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.engine = "CYCLES"
    name = use_device(options.device)
    configure(options)
    if options.hdri:
        light_by(options.hdri)
    return name


def load(path: Path) -> tuple[Vector, Vector]:
    """Replaces the scene's objects by a model, and returns its bounding box."""
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.import_scene.gltf(
        filepath=str(path),
        import_pack_images=False,
        loglevel=40,
        export_import_convert_lighting_mode="COMPAT",  # One candela is one unit, as in tessera.
    )
    # Only now: persistent data mistakes a new image for a freed one that it replaces.
    bpy.data.orphans_purge(do_recursive=True)
    bpy.context.view_layer.update()
    meshes = []
    for thing in bpy.context.scene.objects:
        thing.animation_data_clear()
        if thing.type == "MESH":
            local = np.empty(3 * len(thing.data.vertices), np.float32)
            thing.data.attributes["position"].data.foreach_get("vector", local)
            matrix = np.array(thing.matrix_world)
            meshes.append(local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
    points = np.concatenate(meshes)
    return Vector(points.min(0)), Vector(points.max(0))


def add_orbit(low: Vector, high: Vector, views: int, elevation: float) -> None:
    """Adds a camera with a key for each view of tessera's `--views orbit`."""
    scene = bpy.context.scene
    centre, distance = (low + high) / 2, DISTANCE * max(high - low)
    camera = scene.camera = bpy.data.objects.new("orbit", bpy.data.cameras.new("orbit"))
    scene.collection.objects.link(camera)
    camera.data.angle = math.radians(FOV_DEGREES)
    camera.data.clip_start, camera.data.clip_end = distance / 100, distance * 100
    scene.frame_start, scene.frame_end = 0, views - 1
    rise = math.radians(elevation)
    for view in range(views):
        turn = math.tau * view / views
        back = Vector(
            (math.sin(turn) * math.cos(rise), -math.cos(turn) * math.cos(rise), math.sin(rise))
        )
        camera.location = centre + distance * back
        camera.rotation_euler = back.to_track_quat("Z", "Y").to_euler()
        camera.keyframe_insert("location", frame=view)
        camera.keyframe_insert("rotation_euler", frame=view)


def render_views(folder: Path, stills: bool) -> list[float]:
    """Returns each view's seconds, up to its file being written."""
    scene = bpy.context.scene
    marks = [time.perf_counter()]
    if stills:
        for view in range(scene.frame_end + 1):
            scene.frame_current = view
            scene.render.filepath = str(folder / f"{view:03d}")
            bpy.ops.render.render(write_still=True)
            marks.append(time.perf_counter())
    else:
        bpy.app.handlers.render_write.append(lambda *_: marks.append(time.perf_counter()))
        scene.render.filepath = str(folder / "###")
        bpy.ops.render.render(animation=True)
        bpy.app.handlers.render_write.pop()
    if len(marks) != scene.frame_end + 2:
        raise SystemExit("a view was not written")
    return [later - earlier for earlier, later in pairwise(marks)]


def render_model(path: Path, folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    begun = time.perf_counter()
    add_orbit(*load(path), options.views, options.elevation)
    imported = time.perf_counter()
    views = render_views(folder, options.stills)
    return {
        "model": str(path),
        "import": imported - begun,
        "first_view": views[0],
        "later_view": statistics.mean(views[1:] or views),
        "total": time.perf_counter() - begun,
    }


def main() -> None:
    options = parse_options()
    device = start(options)
    started = time.perf_counter()
    models = [
        render_model(path, options.out.resolve() / f"{number}-{path.name}", options)
        for number, path in enumerate(options.models)
    ]
    total = time.perf_counter() - STARTED
    result = {
        "blender": bpy.app.version_string,
        "device": device,
        "options": vars(options),
        "seconds": {"start": started - STARTED, "models": models, "total": total},
        "views_per_second": len(models) * options.views / total,
    }
    print(json.dumps(result, default=str), flush=True)


if __name__ == "__main__":
    main()
