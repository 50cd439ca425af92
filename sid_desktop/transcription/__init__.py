"""Words, and their assignment to turns."""
