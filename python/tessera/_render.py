"""One frame, or a stream of them that keeps the device busy while the caller works.

loaders: read, compile and upload scenes  ->  feeder: submit frames  ->  caller: wait for each
"""

from __future__ import annotations

import ctypes
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import _c, _runtime, _values
from ._errors import InputError, OutOfMemoryError, TesseraError, blaming, call, decode, warn
from ._frame import Frame, Names
from ._options import RenderOptions, Request, ViewsOptions
from ._runtime import Handle
from ._scene import Scene
from ._values import PathLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

Source = Scene | PathLike
ErrorHandler = Callable[[Source, TesseraError], object]

# What is wrong with one of these is wrong for every scene, so it ends a batch.
SCENE_FREE_KEYWORDS = frozenset(
    (
        "spp",
        "max_depth",
        "noise",
        "exposure",
        "transparent",
        "fov",
        "sky",
        "env_rotate",
        "env_scale",
        "tile",
        "streams",
    )
)


def names_in(sequence: Handle) -> Names:
    info = _c.library.tessera_sequence_info(sequence).contents
    return (
        tuple(map(decode, info.object_names[: info.object_count])),
        tuple(map(decode, info.material_names[: info.material_count])),
    )


def render(scene: Source, **options: Unpack[RenderOptions]) -> Frame:
    """Renders one frame of a scene, or of the file at a path, with the bits that the command gives.

    A `Scene` keeps its last build, so a call with another camera, light or `transforms=` rebuilds
    no geometry. Ctrl-C cancels the frame.

    Raises:
        InputError: The file or an option is wrong.
        ResourceError: The device or the memory failed.
    """
    request = Request(options, RenderOptions.__annotations__)
    if _c.TIME_SETS[request.sequence.times] != "one":
        raise TypeError("a range of times is for render_views and render_batch")

    def submit() -> Frame:
        loaded = request.scene_from(scene)
        request.prepare_environment()
        if request.sequence.normalize:
            return Views(loaded, request)._submit(0, 0)
        world = loaded._world(request.context, request.world)
        view = _runtime.create("view_create", "view", world, request.view)
        names = cache(lambda: names_in(loaded._sequence(request.context, request.sequence)))
        handle = _runtime.submit(view, request.frame)
        return Frame(handle, view, loaded.path, (0, 0), request.with_guides, names)

    frame = _runtime.interruptibly(submit)
    _runtime.wait(frame._handle)
    return frame


class Views:
    """The frames of one scene, from `render_views`. Each iteration renders them anew.

    Every view of one time comes before the next time. It pickles as the call that made it, so a
    DataLoader's dataset may hold it.
    """

    def __init__(self, scene: Scene, request: Request, in_flight: int = 1) -> None:
        self._scene, self._request, self._in_flight = scene, request, in_flight
        with blaming("views", request.poses_file) if request.poses_file else nullcontext():
            self._handle = scene._sequence(request.context, request.sequence)
        self._names = cache(partial(names_in, self._handle))
        info = _c.library.tessera_sequence_info(self._handle).contents
        self._view_count: int = info.view_count
        self._time_count: int = info.time_count

    def __reduce__(self) -> tuple[Callable[..., Views], tuple[object, ...]]:
        again = partial(render_views, in_flight=self._in_flight, **self._request.rendering)
        return again, (self._scene, self._request.views)

    def __len__(self) -> int:
        return self._view_count * self._time_count

    def __iter__(self) -> Generator[Frame, None, None]:
        return stream([Job(self._scene, lambda: self)], self._in_flight, 1, None)

    def __getitem__(self, index: int) -> Frame:
        """Renders one frame alone."""
        time, view = divmod(
            range(len(self))[_values.whole("index", index, -(2**31))], self._view_count
        )
        frame = _runtime.interruptibly(partial(self._submit, view, time))
        _runtime.wait(frame._handle)
        return frame

    def _view(self, view: int, time: int) -> Handle:
        return _runtime.create("sequence_view", "view", self._handle, view, time)

    def _submit(self, view: int, time: int) -> Frame:
        placed, request = self._view(view, time), self._request
        handle = _runtime.submit(placed, request.frame)
        path = self._scene.path
        return Frame(handle, placed, path, (view, time), request.with_guides, self._names)

    def save_poses(
        self,
        path: PathLike,
        images: Sequence[PathLike],
        *,
        depths: Sequence[PathLike] | None = None,
        format: Literal["nerfstudio", "nerf"] = "nerfstudio",
    ) -> None:
        """Writes a transforms.json, given where each frame was saved, in the frames' order."""
        desc = _c.PosesDesc(format=_values.choice("format", format, _c.POSES_FORMATS))
        desc.image_paths = self._paths("images", images)
        if depths is not None:
            desc.depth_paths = self._paths("depths", depths)
        call("sequence_save_poses", self._handle, _values.text("path", path), desc)

    def _paths(self, keyword: str, paths: Sequence[PathLike]) -> ctypes.Array[ctypes.c_char_p]:
        if isinstance(paths, str) or len(paths) != len(self):
            raise _values.refusal(keyword, f"a path for each of {len(self)} frames", paths)
        return (ctypes.c_char_p * len(self))(*(_values.text(keyword, path) for path in paths))


class Job(NamedTuple):
    source: Source
    prepare: Callable[[], Views]


class Submitted(NamedTuple):
    job: Job
    outcome: Frame | Exception


class Feeder:
    """Loads scenes ahead, and submits their frames into a queue that bounds those in flight."""

    def __init__(self, jobs: Iterable[Job], in_flight: int, load_ahead: int) -> None:
        self.queue: queue.SimpleQueue[Submitted | None] = queue.SimpleQueue()
        self.room = threading.Semaphore(in_flight)
        self.is_closed = False
        self.done = _runtime.start(partial(self.run, jobs, load_ahead))

    def wait_for_room(self) -> bool:
        while not (self.is_closed or _runtime.state.is_exiting):
            if self.room.acquire(timeout=_runtime.POLL_SECONDS):
                return not self.is_closed
        return False

    def feed(self, job: Job, prepared: Future[Views]) -> bool:
        """False once no more are wanted."""
        has_room = self.wait_for_room()
        try:
            views = prepared.result()
            for index in range(len(views)):
                if not (has_room := self.wait_for_room() if index else has_room):
                    break
                time, view = divmod(index, views._view_count)
                self.queue.put(Submitted(job, views._submit(view, time)))
        except Exception as error:
            self.queue.put(Submitted(job, error))
        return has_room

    def run(self, jobs: Iterable[Job], load_ahead: int) -> None:
        loading: deque[tuple[Job, Future[Views]]] = deque()
        try:
            for job in jobs:
                loading.append((job, _runtime.start(job.prepare)))
                if len(loading) > load_ahead and not self.feed(*loading.popleft()):
                    return
            while loading and self.feed(*loading.popleft()):
                pass
        finally:
            self.queue.put(None)
            if self.is_closed:
                self.close()

    def __iter__(self) -> Iterator[Submitted]:
        while submitted := self.queue.get():
            self.room.release()
            yield submitted
        self.done.result()

    def close(self) -> None:
        self.is_closed = True
        self.room.release()
        unwanted = []
        with suppress(queue.Empty):
            while submitted := self.queue.get_nowait():
                unwanted.append(submitted.outcome)
        for frame in unwanted:  # All are cancelled before the release of the first waits for it.
            if isinstance(frame, Frame):
                _c.library.tessera_frame_cancel(frame._handle)


def stream(
    jobs: Iterable[Job], in_flight: int, load_ahead: int, on_error: ErrorHandler | None
) -> Generator[Frame, None, None]:
    feeder = Feeder(jobs, in_flight, load_ahead)
    failed = None
    try:
        for job, outcome in feeder:
            if job is failed:
                continue
            try:
                if isinstance(outcome, Exception):
                    raise outcome
                _runtime.wait(outcome._handle)
            except (InputError, OutOfMemoryError) as error:
                if on_error is None or error.keyword in SCENE_FREE_KEYWORDS:
                    raise
                failed = job
                on_error(job.source, error)
            else:
                yield outcome
    finally:
        feeder.close()


def render_views(
    scene: Source,
    views: PathLike | ArrayLike | None = None,
    *,
    in_flight: int = 8,
    **options: Unpack[ViewsOptions],
) -> Views:
    """Builds a scene once, for frames under one light and one exposure. Iterate to render them.

    Args:
        views: "orbit:N[:DEG]", "sphere:N", "upper:N", "cameras", a transforms.json, or an array
            of poses like `Frame.pose`, which needs `fov=`.
        in_flight: How many frames are submitted ahead of the one that the caller has.
    """
    request = Request(options, ViewsOptions.__annotations__, views)
    _values.whole("in_flight", in_flight)

    def prepare() -> Views:
        request.prepare_environment()
        return Views(request.scene_from(scene), request, in_flight)

    return _runtime.interruptibly(prepare)


def scenes_under(folder: Path) -> Iterator[Path | InputError]:
    """All but hidden ones, in the order of their names, and then what could not be searched."""
    failures: list[OSError] = []
    is_empty = True
    for parent, folders, files in os.walk(folder, onerror=failures.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for link in filter(Path.is_symlink, map(Path(parent).joinpath, folders)):
            warn(f"{link}: a link to a folder is not searched; name it as an input")
        for name in sorted(files):
            if not name.startswith(".") and _c.library.tessera_is_scene_name(os.fsencode(name)):
                is_empty = False
                yield Path(parent, name)
    for failure in failures:
        yield InputError(f"{failure.filename}: {failure.strerror}")
    if is_empty and not failures:
        yield InputError(f"{folder}: it holds no scene")


def warn_of_failure(source: Source, error: TesseraError) -> None:
    place = "" if str(error).startswith(f"{source}:") else f"{source}: "
    warn(f"left out: {place}{error}")


def render_batch(
    scenes: Iterable[Source] | PathLike,
    views: PathLike | ArrayLike | None = None,
    *,
    on_error: Literal["warn", "raise"] | ErrorHandler = "warn",
    in_flight: int = 8,
    load_ahead: int = 4,
    **options: Unpack[ViewsOptions],
) -> Generator[Frame, None, None]:
    """Yields the frames of many scenes in order, while later scenes load. `Frame.path` names each.

    Args:
        scenes: Files, folders to search, and `Scene`s. It is read lazily, on another thread.
            Unless `confine=False`, no scene may read outside the folder given, or else its own.
        views: As for `render_views`.
        on_error: What becomes of a scene that is bad or too large: a warning, an exception, or a
            call of `on_error(scene, error)`. A device that fails always raises, and so does an
            option that is out of range.
        in_flight: How many frames are submitted ahead of the one that the caller has.
        load_ahead: How many scenes are loaded, each on a thread, ahead of the one being rendered.
    """
    request = Request(options, ViewsOptions.__annotations__, views)
    _values.whole("in_flight", in_flight)
    _values.whole("load_ahead", load_ahead, 0)
    if not callable(on_error):
        _values.choice("on_error", on_error, ("warn", "raise"))
    handler = on_error if callable(on_error) else warn_of_failure if on_error == "warn" else None
    sources = iter([scenes] if isinstance(scenes, str | os.PathLike | Scene) else scenes)
    _runtime.interruptibly(request.prepare_environment)

    def prepare(source: Source | InputError, confine: bool | Path) -> Views:
        if isinstance(source, InputError):
            raise source
        prepared = Views(request.scene_from(source, confine), request)
        call("view_prepare", prepared._view(0, 0), request.frame)
        return prepared

    def jobs() -> Iterator[Job]:
        for source in sources:
            if isinstance(source, str | os.PathLike) and (folder := Path(source)).is_dir():
                for found in scenes_under(folder):
                    named = found if isinstance(found, Path) else folder
                    yield Job(named, partial(prepare, found, folder))
            else:
                yield Job(source, partial(prepare, source, True))

    return stream(jobs(), in_flight, load_ahead, handler)
