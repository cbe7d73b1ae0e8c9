"""The commands, a few related ones a module."""
