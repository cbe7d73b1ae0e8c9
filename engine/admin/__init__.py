"""The web admin and the APIs: one more door to the decisions that the folders and the command line share."""
