"""From stretches of speech to voices, names and turns."""
