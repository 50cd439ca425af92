"""The turns of the meeting that is going on, for the Listen page."""
