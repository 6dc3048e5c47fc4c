"""In other people's programs: threads, signals, workers and the end of the process."""

import signal
import time

from workshop import Workshop

ENDLESS = "resolution=64, spp=2**20"
WORKERS = """
import multiprocessing, warnings, numpy, tessera

def work(scene):
    views = tessera.render_views(scene, "orbit:2", resolution=16, spp=2, device="cpu")
    return [frame.color for frame in views]

def work_on_inherited(_):
    try:
        views[0]
    except tessera.InputError:
        return work(scene)

if __name__ == "__main__":
    scene = tessera.load("model.glb")
    expected = work(scene)
    views = tessera.render_views(scene, device="cpu")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert numpy.array_equal(pool.map(work, [scene])[0], expected)
        try:
            pool.map(tessera.load, ["absent.glb"])
        except tessera.InputError as error:
            print(error.file)
    warnings.simplefilter("ignore", DeprecationWarning)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert numpy.array_equal(pool.map(work_on_inherited, [0])[0], expected)
"""


class Manners(Workshop):
    def interrupt(self, program):
        """Sends Ctrl-C a moment after the program's first line of output."""
        prelude = (
            "import signal, tessera\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        )
        process = self.start_python(prelude + program)
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        return *process.communicate(timeout=120), process.returncode

    def test_ctrl_c_ends_a_frame_and_the_next_one_renders(self):
        program = f"""
try:
    print()
    tessera.render("model.glb", {ENDLESS})
except KeyboardInterrupt:
    print(tessera.render("model.glb", resolution=8, spp=3).spp)
"""
        self.assertEqual(self.interrupt(program), ("3\n", "", 0))

    def test_ctrl_c_ends_a_batch_by_the_signal(self):
        program = f"print()\nlist(tessera.render_batch(['model.glb'] * 9, 'orbit:4', {ENDLESS}))"
        _, complaints, status = self.interrupt(program)
        self.assertEqual(
            (status, complaints.splitlines()[-1]), (-signal.SIGINT, "KeyboardInterrupt")
        )

    def test_ctrl_c_ends_a_call_that_the_library_cannot_cancel(self):
        program = """
import ctypes
def uncancellable():
    while True:
        ctypes.CDLL(None).sleep(1000)
print()
tessera._runtime.interruptibly(uncancellable)
"""
        self.assertEqual(self.interrupt(program)[2], -signal.SIGINT)

    def test_other_threads_run_during_a_frame_and_it_is_cancelled_at_exit(self):
        program = f"""
import threading, time, tessera
def render():
    try:
        tessera.render("model.glb", {ENDLESS})
    except tessera.TesseraError:
        pass
threading.Thread(target=render, daemon=True).start()
while not tessera._runtime.state.frames:
    time.sleep(0.01)
print("ran")
"""
        self.assertEqual(self.run_python(program), "ran\n")

    def test_a_program_may_end_with_frames_and_tensors_about(self):
        program = """
import tessera
frames = tessera.render_batch(["model.glb"] * 50, "orbit:8", resolution=32, spp=4)
frame = next(frames)
capsule = frame.__dlpack__()
print(frame.width)
"""
        self.assertEqual(self.run_python(program), "32\n")

    def test_spawned_and_forked_workers_give_the_same_bits(self):
        self.assertEqual(self.run_python(WORKERS), "absent.glb\n")
