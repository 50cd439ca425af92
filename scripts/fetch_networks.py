"""Downloads the networks into a folder that `--neural` takes:  python -m scripts.fetch_networks FOLDER"""

import sys
from pathlib import Path

from sid_desktop import SidError
from sid_desktop.neural.catalogue import RECOGNITION, WHISPER
from sid_desktop.neural.download import download
from sid_desktop.neural.networks import FILE_NAMES
from sid_desktop.neural.switch import download_networks

folder = Path(sys.argv[1])
try:
    download_networks(folder, list(RECOGNITION))
    download({folder / FILE_NAMES["whisper"] / pin.name: pin for pin in WHISPER["base"].files}, "Whisper")
except SidError as error:
    sys.exit(str(error))
