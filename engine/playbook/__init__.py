"""Reads a playbook, validates it, and compiles each pipeline to a state machine."""
