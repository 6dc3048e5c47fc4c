"""tessera.h for ctypes, which releases the GIL during every call. A test holds the two together."""

import ctypes
from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_size_t,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any, ClassVar

import tessera_native

BAD_INPUT = 2
LOG_WARNING = 1

# Each lists an enum's members in order, under the names that Python's callers use.
DEVICE_KINDS = ("auto", "cpu", "cuda")
LAUNCH_MODES = ("single", "threads", "device")
PIXEL_TYPES = ("float", "uint8")
LIGHT_KINDS = ("point", "spot", "distant")
UP_AXES = ("auto", "y", "z")
FLOORS = ("none", "ground", "shadow")
VIEW_SETS = ("one", "orbit", "sphere", "upper", "cameras", "poses")
TIME_SETS = ("one", "range", "all")
POSES_FORMATS = ("nerfstudio", "nerf")
SAMPLERS = ("sobol", "independent")
GUIDINGS = ("auto", "on", "off")
EXPOSURE_MODES = ("default", "fixed", "auto")
TONE_MAPS = ("default", "clamp", "aces", "neutral")
RANGES = ("auto", "low", "high")
GUIDE_LAYERS = ("raw", "guide_albedo", "guide_normal", "guide_distance", "variance")
SURFACE_LAYERS = ("depth", "normal", "albedo", "object", "material")
LAYERS = ("color", *SURFACE_LAYERS, *GUIDE_LAYERS, "samples", "error", "position", "uv")


def each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Descriptor(Structure):
    """A struct that starts with its own size."""

    _fields_: ClassVar[Any] = (("size", c_size_t),)

    def __init__(self, **values: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **values)


class Error(Structure):
    _fields_ = (
        ("status", c_int),
        ("message", c_char * 1024),
        ("field", c_char * 32),
        ("out_of_memory", c_bool),
    )


class DeviceInfo(Structure):
    _fields_ = (
        *each(c_int, "kind index"),
        ("name", c_char * 256),
        ("driver", c_char * 32),
        ("processors", c_int),
        ("memory_bytes", c_size_t),
    )


class Schedule(Descriptor):
    _fields_ = (
        *each(c_int, "tile_width tile_height streams block threads launch"),
        *each(c_bool, "no_overlap high_filter_priority"),
    )


class Message(Structure):
    _fields_ = (("level", c_int), *each(c_char_p, "place text field"), ("count", c_size_t))


LogFunction = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Message))


class ContextDesc(Descriptor):
    _fields_ = (
        *each(c_int, "device device_index threads frames_in_flight"),
        ("likely_schedule", POINTER(Schedule)),
        ("likely_no_denoise", c_bool),
        ("log", LogFunction),
        ("log_user", c_void_p),
    )


class LoadDesc(Descriptor):
    _fields_ = (
        *each(c_bool, "strict for_checkpoints"),
        *each(c_char_p, "confine_to variant checkpoint"),
    )


class ImageDesc(Descriptor):
    _fields_ = (*each(c_int, "width height channels type"), ("pixels", c_void_p))


class MaterialDesc(Descriptor):
    _fields_ = (
        ("name", c_char_p),
        ("base_color", c_float * 3),
        *each(c_float, "metallic roughness transmission ior"),
        ("emission", c_float * 3),
        ("transparency", c_float),
        ("thin_walled", c_bool),
        *each(c_uint32, "base_color_image metallic_roughness_image normal_image emission_image"),
    )


class MeshDesc(Descriptor):
    _fields_ = (
        *each(c_size_t, "vertex_count triangle_count"),
        *each(c_void_p, "positions indices normals uvs colors"),
        ("material", c_uint32),
    )


class InstanceDesc(Descriptor):
    _fields_ = (("name", c_char_p), ("mesh", c_uint32), ("transform", c_void_p))


class LightDesc(Descriptor):
    _fields_ = (
        ("kind", c_int),
        *each(c_float * 3, "strength position direction"),
        *each(c_float, "inner_angle outer_angle"),
    )


class CameraInfo(Structure):
    _fields_ = (("name", c_char_p), ("projection", c_int), ("fov", c_float))


class AnimationInfo(Structure):
    _fields_ = (("name", c_char_p), ("seconds", c_double))


class SceneInfo(Structure):
    _fields_ = (
        ("path", c_char_p),
        ("is_model", c_bool),
        *each(c_uint32, "spp max_depth"),
        *each(c_size_t, "meshes instances materials textures images media"),
        *each(c_size_t, "camera_count animation_count variant_count warning_count file_count"),
        ("cameras", POINTER(POINTER(CameraInfo))),
        ("animations", POINTER(POINTER(AnimationInfo))),
        ("variants", POINTER(c_char_p)),
        ("warnings", POINTER(POINTER(Message))),
        ("files", POINTER(c_char_p)),
    )


class WorldDesc(Descriptor):
    _fields_ = (
        *each(c_int, "up floor"),
        *each(c_bool, "no_lights movable"),
        ("animation", c_char_p),
        ("has_time", c_bool),
        ("time", c_double),
    )


class ViewDesc(Descriptor):
    _fields_ = (
        *each(c_int, "width height"),
        ("camera", c_char_p),
        ("look_at", c_void_p),
        ("fov", c_float),
        ("environment", c_void_p),
        *each(c_bool, "studio has_sky"),
        *each(c_float, "sky environment_rotation environment_scale"),
        ("transforms", c_void_p),
        ("transform_count", c_size_t),
    )


class ViewInfo(Structure):
    _fields_ = (
        *each(c_int, "width height"),
        ("pose", c_double * 4 * 4),
        *each(c_double, "focal_x focal_y centre_x centre_y time"),
    )


class SequenceDesc(Descriptor):
    _fields_ = (
        ("world", POINTER(WorldDesc)),
        ("view", POINTER(ViewDesc)),
        ("views", c_int),
        ("view_count", c_uint32),
        ("has_elevation", c_bool),
        ("elevation", c_double),
        ("seed", c_uint32),
        ("distance", c_double),
        ("poses_path", c_char_p),
        ("normalize", c_bool),
        ("times", c_int),
        *each(c_double, "time_from time_to frames_per_second"),
    )


class SequenceInfo(Structure):
    _fields_ = (
        *each(c_size_t, "view_count time_count object_count material_count"),
        *each(POINTER(c_char_p), "object_names material_names"),
    )


class PosesDesc(Descriptor):
    _fields_ = (
        ("format", c_int),
        *each(POINTER(c_char_p), "image_paths depth_paths"),
        ("note", c_char_p),
    )


class FrameDesc(Descriptor):
    _fields_ = (
        ("spp", c_uint32),
        ("has_max_depth", c_bool),
        *each(c_uint32, "max_depth seed"),
        ("sampler", c_int),
        ("crop", c_int * 4),
        ("clamp", c_float),
        *each(c_bool, "no_denoise transparent see_through"),
        ("layers", c_uint32),
        ("device_only", c_bool),
        ("exposure_mode", c_int),
        ("exposure", c_float),
        ("tone_map", c_int),
        ("has_background", c_bool),
        ("background", c_uint8 * 3),
        ("schedule", POINTER(Schedule)),
        ("time_limit", c_double),
        ("checkpoint", c_char_p),
        ("has_checkpoint_interval", c_bool),
        ("checkpoint_interval", c_double),
        ("cluster", c_void_p),
        ("record_spans", c_bool),
        *each(c_void_p, "progress progress_user"),
        ("adaptive", c_bool),
        ("noise", c_float),
        ("guiding", c_int),
    )


class FrameInfo(Structure):
    _fields_ = (
        *each(c_int, "width height"),
        ("crop", c_int * 4),
        *each(c_uint32, "requested_spp max_depth"),
        ("exposure", c_float),
        ("chose_exposure", c_bool),
        ("tone_map", c_int),
        *each(c_double, "meter_seconds device_wait_seconds upload_seconds"),
        *each(c_uint32, "spp resumed_spp"),
        *each(c_int, "stopped passes"),
        *each(c_uint64, "rays discarded_samples"),
        ("is_blank", c_bool),
        ("checkpoint_failure", POINTER(Error)),
        ("schedule", POINTER(Schedule)),
        ("tiles", c_int),
        ("peak_device_bytes", c_size_t),
        *each(c_double, "start_time allocate_seconds frame_seconds"),
        ("spans", c_void_p),
        ("span_count", c_size_t),
        ("occupancy", c_double),
        ("resident_blocks", c_int),
        *each(c_uint64, "launches launched_blocks"),
        *each(c_double, "mean_spp noise"),
        ("is_guided", c_bool),
        ("learning_seconds", c_double),
    )


class Pixels(Structure):
    _fields_ = (
        *each(c_int, "width height channels"),
        ("values", c_void_p),
        ("device_index", c_int),
    )


class SaveDesc(Descriptor):
    _fields_ = (("layer", c_int), ("with_guides", c_bool), ("quality", c_int))


class CompareDesc(Descriptor):
    _fields_ = (
        *each(c_char_p, "image_path reference_path"),
        *each(POINTER(ImageDesc), "image reference"),
        ("layer", c_char_p),
        ("range", c_int),
        *each(c_bool, "exact has_max_flip has_max_region"),
        *each(c_double, "max_flip max_region max_alpha"),
        ("heat_map_path", c_char_p),
    )


class ComparisonInfo(Structure):
    _fields_ = (
        ("passed", c_bool),
        ("cause", c_char_p),
        *each(c_int, "width height reference_width reference_height"),
        ("layer", c_char_p),
        ("other_layers", c_int),
        ("errors", POINTER(c_float)),
        *each(c_int, "range exposure_count"),
        *each(c_double, "exposure_start exposure_stop mean_flip max_flip region_flip"),
        ("region", c_int * 4),
        *each(c_double, "relative_mse rmse psnr largest_difference largest_alpha_difference"),
        *each(c_int * 2, "largest_at largest_alpha_at"),
        ("unequal_pixels", c_size_t),
    )


HANDLE = c_void_p
ERROR = POINTER(Error)

# The result, and then the parameters.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "list_devices": (c_int, POINTER(DeviceInfo), c_int),
    "context_create": (HANDLE, POINTER(ContextDesc), ERROR),
    "context_device": (POINTER(DeviceInfo), HANDLE, ERROR),
    "context_release": (None, HANDLE),
    "is_scene_name": (c_bool, c_char_p),
    "scene_load": (HANDLE, HANDLE, c_char_p, POINTER(LoadDesc), ERROR),
    "scene_create": (HANDLE, HANDLE, ERROR),
    "scene_share": (HANDLE, HANDLE, HANDLE, ERROR),
    "scene_add_image": (c_uint32, HANDLE, POINTER(ImageDesc), ERROR),
    "scene_add_material": (c_uint32, HANDLE, POINTER(MaterialDesc), ERROR),
    "scene_add_mesh": (c_uint32, HANDLE, POINTER(MeshDesc), ERROR),
    "scene_add_instance": (c_uint32, HANDLE, POINTER(InstanceDesc), ERROR),
    "scene_add_light": (c_bool, HANDLE, POINTER(LightDesc), ERROR),
    "scene_info": (POINTER(SceneInfo), HANDLE),
    "scene_release": (None, HANDLE),
    "world_create": (HANDLE, HANDLE, POINTER(WorldDesc), ERROR),
    "world_release": (None, HANDLE),
    "environment_load": (HANDLE, HANDLE, c_char_p, ERROR),
    "environment_create": (HANDLE, HANDLE, POINTER(ImageDesc), ERROR),
    "environment_release": (None, HANDLE),
    "view_create": (HANDLE, HANDLE, POINTER(ViewDesc), ERROR),
    "view_info": (POINTER(ViewInfo), HANDLE),
    "view_prepare": (c_bool, HANDLE, POINTER(FrameDesc), ERROR),
    "view_release": (None, HANDLE),
    "sequence_create": (HANDLE, HANDLE, POINTER(SequenceDesc), ERROR),
    "sequence_info": (POINTER(SequenceInfo), HANDLE),
    "sequence_view": (HANDLE, HANDLE, c_size_t, c_size_t, ERROR),
    "sequence_save_poses": (c_bool, HANDLE, c_char_p, POINTER(PosesDesc), ERROR),
    "sequence_release": (None, HANDLE),
    "frame_submit": (HANDLE, HANDLE, POINTER(FrameDesc), ERROR),
    "frame_wait": (c_bool, HANDLE, ERROR),
    "frame_poll": (c_bool, HANDLE, c_double),
    "frame_cancel": (None, HANDLE),
    "frame_info": (POINTER(FrameInfo), HANDLE),
    "frame_pixels": (c_bool, HANDLE, c_int, POINTER(Pixels), ERROR),
    "frame_device_pixels": (c_bool, HANDLE, c_int, POINTER(Pixels), ERROR),
    "frame_display": (c_bool, HANDLE, c_void_p, c_size_t, ERROR),
    "frame_save": (c_bool, HANDLE, c_char_p, POINTER(SaveDesc), ERROR),
    "frame_release": (None, HANDLE),
    "compare": (HANDLE, HANDLE, POINTER(CompareDesc), ERROR),
    "comparison_info": (POINTER(ComparisonInfo), HANDLE),
    "comparison_release": (None, HANDLE),
}


def open_library() -> ctypes.CDLL:
    opened = ctypes.CDLL(str(tessera_native.LIBRARY))
    for name, (result, *parameters) in PROTOTYPES.items():
        function = getattr(opened, f"tessera_{name}")
        function.restype, function.argtypes = result, parameters
    return opened


library = open_library()
