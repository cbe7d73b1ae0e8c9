"""Runs a compiled playbook: takes records, moves items, watches files."""
