"""The Meetings place: the list of meetings, and the page on which one is reviewed."""
