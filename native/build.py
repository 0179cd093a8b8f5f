"""The build hook that compiles `fidelity._native`. Where that fails, the package is built without it."""

from __future__ import annotations

import os
import runpy
import shutil
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = Path(__file__).parent
# A fused multiply and add would round otherwise than Python does.
_FLAGS = [] if os.name == "nt" else ["-O3", "-g0", "-fvisibility=hidden", "-fno-strict-aliasing", "-ffp-contract=off"]
if sys.platform == "linux":
    _FLAGS.append("-fno-plt")


def compile_into(scratch: str) -> Path:
    from setuptools import Distribution, Extension

    sources = [str(path) for path in sorted(FOLDER.rglob("*.c"))]
    checksum = runpy.run_path(str(FOLDER.parent / "fidelity/tree/checksum.py"))["sources_checksum"](FOLDER)
    macros = [("SOURCES_CHECKSUM", str(checksum))]
    extension = Extension("_native", sources, define_macros=macros, extra_compile_args=_FLAGS)
    command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = scratch
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(extension.name))


class Hook(BuildHookInterface):
    _scratch: TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        has_lock = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
        if os.environ.get("FIDELITY_PURE_PYTHON") or not has_lock:
            return
        self._scratch = TemporaryDirectory()
        try:
            built = compile_into(self._scratch.name)
        except Exception as error:  # no compiler, no headers, or a compiler that refuses
            self.app.display_warning(f"fidelity is built without its compiled core, and will be slower: {error}")
            return
        if version == "editable":
            target = Path(self.root, "fidelity", built.name)
            target.unlink(missing_ok=True)  # a running process may have the old one mapped
            shutil.copy(built, target)
        else:
            build_data["force_include"][str(built)] = f"fidelity/{built.name}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self._scratch:
            self._scratch.cleanup()
