"""The palette that `Speaker.colour` indexes. It repeats, so any index has a colour."""

COLOURS = ("Blue", "Orange", "Green", "Pink", "Sky", "Vermilion", "Yellow", "Indigo")
# Okabe and Ito's colours, which stay apart under colour blindness, and Tol's indigo for their black.
SHADES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#5b4bb7")
UNKNOWN_SHADE = "#8a93a1"
