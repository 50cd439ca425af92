"""Starts the desktop app:  python -m sid_desktop"""

import sys

from sid_desktop.gui import main

sys.exit(main())
