# One folder with both programs, for Linux, Windows and macOS:  pyinstaller packaging/sid-desktop.spec
# It downloads the two networks. To bundle copies that you have, add:  -- --networks FOLDER
import argparse
import re
import shutil
import sys
import sysconfig
from importlib.metadata import distribution, packages_distributions, version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from sid_desktop.neural.catalogue import RECOGNITION
from sid_desktop.neural.networks import FILE_NAMES
from sid_desktop.neural.switch import download_networks
from sid_desktop.paths import BUNDLED_MODELS

HERE = Path(SPECPATH)
ROOT = HERE.parent
# On Linux these must be the system's own: its sound plug-ins and graphics drivers load into our process.
SYSTEM_LIBRARIES = ("libportaudio.so", "libasound.so", "libjack.so", "libstdc++.so", "libgcc_s.so")
# It is imported by name, and its own hook fails on a build machine that has no sound server.
LOOPBACK = [] if sys.platform == "darwin" else ["soundcard"]


def render_icon():
    """PyInstaller converts a PNG to each platform's own format."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources/icon.svg")).render(painter)
    path = str(Path(workpath, "icon.png"))
    image.save(path)
    return path


def networks():
    parser = argparse.ArgumentParser()
    parser.add_argument("--networks", type=Path, metavar="FOLDER")
    if (folder := parser.parse_args().networks) is None:
        download_networks(folder := Path(workpath, "networks"), list(RECOGNITION))
    return [(folder.absolute() / FILE_NAMES[kind], f"sid_desktop/{BUNDLED_MODELS.name}") for kind in RECOGNITION]


def write_licences(folder):
    """Ours, those of every package that was collected, and the texts that some of them leave out."""
    shutil.copytree(HERE / "licences", folder)
    shutil.copy(ROOT / "LICENSE", folder)
    homes = sysconfig.get_path("stdlib"), sys.base_prefix  # on POSIX, and on Windows
    shutil.copy(next(file for home in homes for file in Path(home).glob("LICENSE.txt")), folder / "Python.txt")
    imported = {entry[0].partition(".")[0] for entry in analysis.pure}
    providers = packages_distributions()
    for package in map(distribution, {name for module in imported for name in providers.get(module, [])}):
        for file in package.files or []:
            if re.search("licen[cs]e|copying|notice", file.name, re.IGNORECASE) and ".py" not in file.suffix:
                copy = folder / "packages" / f"{package.name}-{package.version}" / "-".join(file.parts[1:])
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), copy)


icon = render_icon()
analysis = Analysis(
    [ROOT / "main.py", HERE / "sid_main.py"],
    pathex=[ROOT],
    datas=[(ROOT / "resources", "sid_desktop/resources"), *networks(), *copy_metadata("sid-desktop")]
    + [file for package in LOOPBACK for file in collect_data_files(package, includes=["*.h"])],
    hiddenimports=LOOPBACK,
    excludes=["dask", "distributed", "matplotlib", "mypy", "pandas", "PIL", "pytest", "sklearn", "tkinter", "torch"],
)
shutil.rmtree(licences := Path(workpath, "licences"), ignore_errors=True)
write_licences(licences)
binaries = [entry for entry in analysis.binaries if not Path(entry[0]).name.startswith(SYSTEM_LIBRARIES)]
modules = PYZ(analysis.pure)


def program(name, script, console):
    start_up_hooks = [entry for entry in analysis.scripts if entry[0] not in ("main", "sid_main")]
    return EXE(
        modules,
        start_up_hooks + [entry for entry in analysis.scripts if entry[0] == script],
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        entitlements_file=str(HERE / "entitlements.plist"),
    )


folder = COLLECT(
    program("sid-desktop", "main", console=False),
    program("sid", "sid_main", console=True),
    binaries,
    analysis.datas,
    Tree(str(licences), "licences"),
    name="sid-desktop",
)

if sys.platform == "linux":
    for name in ("install-linux", "sid-desktop.desktop"):
        shutil.copy(HERE / name, folder.name)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="sid-desktop.app",
        icon=icon,
        version=version("sid-desktop"),
        bundle_identifier="org.sid-desktop.app",
        info_plist={
            # PyInstaller might take these two from the console program.
            "CFBundleExecutable": "sid-desktop",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSMicrophoneUsageDescription": "sid-desktop listens to show who is speaking. "
            "The sound never leaves this computer.",
        },
    )
