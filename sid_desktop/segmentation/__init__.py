"""Who is active when, among the few voices of the last seconds."""
