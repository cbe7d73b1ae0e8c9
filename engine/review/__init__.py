"""The queue folders, and the decisions that folders, command line and web share."""
