"""The examples of docs/python.md run, each as a program of its own."""

import importlib.util
import re

from workshop import SOURCE, Workshop, write_model

PAGE = (SOURCE / "docs/python.md").read_text()
EXAMPLES = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


class Manual(Workshop):
    def run_examples(self, with_torch):
        for name in "chair", "lamp":
            write_model(f"models/{name}.glb")
        examples = [text for text in EXAMPLES if ("import torch" in text) == with_torch]
        self.assertTrue(examples)
        for text in examples:
            with self.subTest(text):
                self.run_python(text)

    def test_examples(self):
        self.run_examples(with_torch=False)

    def test_examples_with_pytorch(self):
        if not importlib.util.find_spec("torch"):
            self.skipTest("PyTorch is not installed")
        self.run_examples(with_torch=True)
