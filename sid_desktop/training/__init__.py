"""Fits what `resources/` holds, and a user's own background model, from a seed."""
