"""From speech to vectors in which voices can be compared."""
