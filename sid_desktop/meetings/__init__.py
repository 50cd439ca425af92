"""A meeting's life: its log, edits, summary and exports."""
