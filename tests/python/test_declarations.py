"""What ctypes is told agrees with tessera.h, by the compiler's own judgement."""

import ctypes
import os
import re
import subprocess
import typing
import unittest

import tessera
from tessera import _c
from workshop import SOURCE

HEADER = re.sub(r"/\*.*?\*/", "", (SOURCE / "include/tessera/tessera.h").read_text(), flags=re.S)
# Python reads only the start of what it is lent, and sets only the start of a descriptor.
ALLOCATED_BY_THE_CALLER = (_c.Error, _c.DeviceInfo, _c.Pixels)
ENUMS = {
    "DEVICE": _c.DEVICE_KINDS,
    "LAUNCH": _c.LAUNCH_MODES,
    "PIXELS": _c.PIXEL_TYPES,
    "LIGHT": _c.LIGHT_KINDS,
    "UP": _c.UP_AXES,
    "FLOOR": _c.FLOORS,
    "VIEWS": _c.VIEW_SETS,
    "TIMES": _c.TIME_SETS,
    "POSES": _c.POSES_FORMATS,
    "SAMPLER": _c.SAMPLERS,
    "GUIDING": _c.GUIDINGS,
    "EXPOSURE": _c.EXPOSURE_MODES,
    "TONE_MAP": _c.TONE_MAPS,
    "RANGE": _c.RANGES,
    "LAYER": _c.LAYERS,
}
SCALARS = {
    "bool": ctypes.c_bool,
    "int": ctypes.c_int,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "TesseraId": ctypes.c_uint32,
    "TesseraLayer": ctypes.c_int,
    "void": None,
}


def structs():
    for value in vars(_c).values():
        is_struct = isinstance(value, type) and issubclass(value, ctypes.Structure)
        if is_struct and value not in (ctypes.Structure, _c.Descriptor):
            yield value


def field_claims(struct):
    name = f"Tessera{struct.__name__}"
    for field, kind in struct._fields_:
        member, item = f"(({name} *)0)->{field}", kind
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"sizeof {member} == {ctypes.sizeof(kind)}"
        while issubclass(item, ctypes.Array):
            member, item = f"{member}[0]", item._type_
        is_real = item in (ctypes.c_float, ctypes.c_double)
        yield f"_Generic({member}, float: 1, double: 1, default: 0) == {int(is_real)}"
    relation = "==" if struct in ALLOCATED_BY_THE_CALLER else ">="
    yield f"sizeof({name}) {relation} {ctypes.sizeof(struct)}"


class Declarations(unittest.TestCase):
    def test_structs_and_enums(self):
        claims = [claim for struct in structs() for claim in field_claims(struct)]
        for prefix, names in ENUMS.items():
            claims += [f"TESSERA_{prefix}_{name.upper()} == {i}" for i, name in enumerate(names)]
        claims += [
            f"TESSERA_{name} == {getattr(_c, name)}" for name in ("BAD_INPUT", "LOG_WARNING")
        ]
        self.assertGreater(len(claims), 500)
        lines = [f'_Static_assert({claim}, "{claim}");' for claim in claims]
        words = [os.environ.get("CC", "cc"), "-fsyntax-only", f"-I{SOURCE}/include", "-xc", "-"]
        program = "\n".join(["#include <tessera/tessera.h>", *lines])
        result = subprocess.run(words, input=program, text=True, capture_output=True, check=False)
        self.assertEqual(result.stderr, "")

    def test_prototypes(self):
        for name, kinds in _c.PROTOTYPES.items():
            result, parameters = re.search(
                rf"TESSERA_API([^;(]*)\btessera_{name}\(([^)]*)\)", HEADER
            ).groups()
            declared = [result, *([] if parameters == "void" else parameters.split(","))]
            self.assertEqual(len(declared), len(kinds), name)
            for text, kind in zip(declared, kinds, strict=True):
                word = text.replace("const ", "").split()[0]
                if "*" not in text:
                    self.assertIs(kind, SCALARS[word], name)
                elif struct := getattr(_c, word.removeprefix("Tessera"), None):
                    self.assertIs(kind, ctypes.POINTER(struct), name)
                else:
                    self.assertIs(kind, ctypes.c_char_p if word == "char" else _c.HANDLE, name)

    def test_the_type_of_a_layers_name_lists_them_all(self):
        self.assertEqual(typing.get_args(tessera.Layer), _c.LAYERS)

    def test_everything_public_has_a_docstring(self):
        for name in set(tessera.__all__) - {"Layer"}:
            thing = getattr(tessera, name)
            members = vars(thing).items() if isinstance(thing, type) else ()
            for member, value in (name, thing), *members:
                if not member.startswith("_") and (callable(value) or isinstance(value, property)):
                    self.assertTrue(value.__doc__, f"{name}: {member}")
