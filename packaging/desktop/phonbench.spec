# PyInstaller's recipe for the desktop bundle. packaging/bundle runs it.
import compileall
import re
import shutil
import sys
from importlib.metadata import requires
from pathlib import Path
from py_compile import PycInvalidationMode

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE))
from licences import write_licences

OURS = ["phonbench", "phonbench_app", "phonbench_resources"]
DEPENDENCIES = [re.split("[<>=]", line)[0] for line in requires("phonbench") if ";" not in line]
# System libraries that a desktop may lack, or have in another version. The rest must match the user's graphics
# drivers, sound server and fonts, so the system's own are used.
CARRIED = "bz2 crypto db- expat ffi jack lzma portaudio sqlite3 ssl xcb- xkbcommon".split()

found = Analysis(
    [str(HERE / "start.py")],
    # Methods, workspaces and classifiers are imported by name, and so are matplotlib's file formats.
    hiddenimports=[
        *(module for package in OURS for module in collect_submodules(package)),
        *(f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")),
    ],
    hooksconfig={"matplotlib": {"backends": "Agg"}},
    datas=[
        *(data for package in OURS for data in collect_data_files(package)),
        *(data for package in DEPENDENCIES for data in copy_metadata(package)),  # a report names their versions
    ],
    # numba keeps compiled code by its source file, and the cache's digest reads the source.
    module_collection_mode={"phonbench": "py"},
    excludes=["readline", "setuptools", "tkinter", "pyqtgraph.examples", "pyqtgraph.opengl"],
)
found.exclude_system_libraries([f"lib{name}*" for name in CARRIED])
program = EXE(PYZ(found.pure), found.scripts, exclude_binaries=True, name="phonbench")
bundle = Path(COLLECT(program, found.binaries, found.datas, name="phonbench").name)
# In a read-only place the core would be compiled at every start.
compileall.compile_dir(bundle / "_internal/phonbench", quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)

for source in (ROOT / "LICENSE", ROOT / "resources/phonbench_resources/icons/phonbench.svg"):
    shutil.copy(source, bundle)
if sys.platform == "linux":
    for name in ("phonbench.desktop", "add-to-menu"):
        shutil.copy(HERE / name, bundle)
libraries = [Path(source) for _, source, kind in found.binaries if kind == "BINARY"]
write_licences(bundle / "THIRD-PARTY-LICENCES.txt", libraries)
